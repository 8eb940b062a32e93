"""How a call travels: HTTP, and MCP over a process or the network."""
