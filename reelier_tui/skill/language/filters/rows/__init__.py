"""`|rows`: the records of the one table in a text. `find.py` asks a module for each kind of table."""
