"""The read path: rank relationships, fill spare slots with clues, and trace either."""
