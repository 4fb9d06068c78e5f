"""The private PostgreSQL that starts when no other is named."""
