"""The four views. Each shows state and calls use cases."""
