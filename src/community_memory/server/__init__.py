"""One server for the HTTP API, MCP and the portal."""
