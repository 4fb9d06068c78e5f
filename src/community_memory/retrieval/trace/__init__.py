"""From any ID to what lies behind it."""
