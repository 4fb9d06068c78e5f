"""Stored results of detection, their freshness and their summaries."""
