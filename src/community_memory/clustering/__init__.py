"""Arrays in, arrays out: the algorithm, and the capped process that runs it."""
