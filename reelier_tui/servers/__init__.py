"""The agents' MCP configs, and their names for tools. Starts nothing."""
