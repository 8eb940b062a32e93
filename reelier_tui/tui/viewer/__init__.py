"""The result viewer, which every view uses."""
