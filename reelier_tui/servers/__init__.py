"""Reads the agents' MCP configs, and maps their tool names back to the servers' own. It starts no server."""
