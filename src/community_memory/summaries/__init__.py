"""Titles and summaries: written by our own rules, or by the deployment's language model."""
