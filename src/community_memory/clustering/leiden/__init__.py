"""Cluster a whole graph into a hierarchy, from nothing."""
