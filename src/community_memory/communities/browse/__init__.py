"""Read a large result in bounded pieces, for a person to look through."""
