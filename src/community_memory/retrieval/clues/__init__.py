"""Fill a recall's unused slots with clues from fresh communities."""
