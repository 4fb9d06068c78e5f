"""Summaries that the deployment's language model writes."""
