"""Reads the HTTP requests out of shell commands, from their text alone. Nothing is ever run."""
