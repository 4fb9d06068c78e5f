"""Connect, migrate, scope to a team, and run the embedded server."""
