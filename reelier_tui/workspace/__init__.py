"""The use cases: the one thing that front ends call."""
