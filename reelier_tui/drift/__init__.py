"""Drift detection: the shapes of results, baselines, verdicts, and diffs of results and of calls."""
