"""Finds and indexes agents' transcripts, and reads each agent's format into a `Recording`."""
