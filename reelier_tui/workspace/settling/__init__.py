"""Settling a drift: listing it, repairing the checks that it fails, and changing the baseline."""
