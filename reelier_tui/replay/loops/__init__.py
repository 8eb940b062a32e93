"""The ways in which a step repeats its call. Each has a module, and a row in `table.py`."""
