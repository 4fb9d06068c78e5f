"""The child process that clusters, and its caps on memory and time."""
