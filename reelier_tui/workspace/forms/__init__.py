"""Forms without a screen: fields from a JSON Schema, and JSON from what is typed into them."""
