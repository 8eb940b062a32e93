"""Changing a step by hand: its arguments, loops and conditions, tried on the data at hand before they are kept."""
