"""Bring stored communities up to date by reading only the region that changed."""
