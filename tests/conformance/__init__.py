"""MCP's conformance suite, run against the client and the proxy: `make conformance`."""
