"""The Replay view: a run as it happens, and past receipts."""
