"""The operators' portal and the report to share, rendered on the server."""
