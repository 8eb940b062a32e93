"""A scratch project with live local servers."""
