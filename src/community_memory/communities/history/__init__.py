"""How communities differ from one run to another."""
