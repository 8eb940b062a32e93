"""The runner, its gate, and the HTTP and MCP callers."""
