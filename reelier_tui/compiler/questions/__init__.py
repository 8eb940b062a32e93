"""A skill's open questions, and the edits that answer them."""
