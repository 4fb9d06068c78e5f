"""A team's whole knowledge as one file, out and in again."""
