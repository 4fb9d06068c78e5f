"""The actions that HTTP and MCP share, and the HTTP routes that offer them."""
