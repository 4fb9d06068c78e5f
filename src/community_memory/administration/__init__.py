"""What an operator changes about a team itself, as against what it knows."""
