"""Answers that take several statements: steps in a row, or conditions met at once."""
