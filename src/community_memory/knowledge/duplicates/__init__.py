"""Entities that may be one thing under two names. They are suggested, and never merged unasked."""
