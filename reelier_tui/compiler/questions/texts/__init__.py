"""Finds what the lists, names and numbers in a write's text were taken from, and makes a template of it."""
