"""The workbench: the full-screen front end, built on Textual."""
