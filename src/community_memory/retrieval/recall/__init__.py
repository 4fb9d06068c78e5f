"""From a question to the relationships that answer it."""
