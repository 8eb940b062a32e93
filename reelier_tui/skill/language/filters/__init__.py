"""The filters of a path. Each is a `Filter` with a row in `table.py`."""
