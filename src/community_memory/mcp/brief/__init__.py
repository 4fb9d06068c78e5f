"""The brief form: fewer words about the same tools, and replies in plain lines."""
