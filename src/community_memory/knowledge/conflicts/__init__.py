"""Statements that cannot all hold: which clash, who wins, and what operators decide."""
