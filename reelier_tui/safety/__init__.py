"""Effects, secrets and grants."""
