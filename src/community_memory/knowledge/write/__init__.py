"""The steps that every write takes: check, resolve, store, settle and log."""
