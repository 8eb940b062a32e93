"""General widgets that the views are built from. They know nothing of skills or runs."""
