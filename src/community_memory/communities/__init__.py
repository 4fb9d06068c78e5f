"""What runs have found: communities as stored, their freshness, and their history."""
