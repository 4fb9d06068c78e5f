"""All that a team has made as one file, out and in again."""
