"""The bullets of a step. Each has a module that reads it, and a row in `table.py`."""
