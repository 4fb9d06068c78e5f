"""Records laid out for a terminal."""
