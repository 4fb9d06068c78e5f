"""What a team states: writes, tiers, conflicts and eligibility."""
