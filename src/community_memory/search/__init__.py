"""The indexes that lead from the words of a question to records."""
