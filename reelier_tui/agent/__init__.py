"""The front ends for agents: the recording proxy and the MCP server."""
