"""Shapes, baselines, verdicts and the alignment of rows and calls."""
