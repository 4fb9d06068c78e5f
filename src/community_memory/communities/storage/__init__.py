"""The result tables, in which each generation stores only the rows that changed."""
