"""A made-up engineering team's knowledge, to try everything on."""
