"""The Diff view: a run beside its baseline or another run, or a skill beside a transcript."""
