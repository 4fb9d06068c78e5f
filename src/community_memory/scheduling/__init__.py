"""Decide which teams are due, and run them on a fleet of workers."""
