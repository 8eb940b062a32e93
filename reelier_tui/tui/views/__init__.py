"""The views, a folder each, and the base classes that they share. No view imports another."""
