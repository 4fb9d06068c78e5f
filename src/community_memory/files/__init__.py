"""Knowledge in and out in bulk: imports, exports, backups, and the mirror of a host's view."""
