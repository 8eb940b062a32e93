"""What the views are made of. Nothing here knows the product."""
