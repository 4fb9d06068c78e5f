"""What the readers share: turning rows, nodes and edges into statements."""
