"""Let users measure recall and clues on their own knowledge."""
