"""Cluster a changed region again, starting from the communities that it had."""
