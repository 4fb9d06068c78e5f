"""What a caller can do, with a module for each thing: its requests, replies and actions.

HTTP and MCP both act through here, so they check and answer alike. No field of a request can name a
team or a profile to act as.
"""
