"""Erase a purged entity's names from the text of the records that remain."""
