"""Writes a new skill from a recording."""
