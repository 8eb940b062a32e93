"""Edits an existing skill to fit a new recording or a new result."""
