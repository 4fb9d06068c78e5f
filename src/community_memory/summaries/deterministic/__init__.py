"""The default summaries, which our own rules write from names and triples."""
