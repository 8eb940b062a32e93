"""The ways in for agents: the recording proxy and the MCP server."""
