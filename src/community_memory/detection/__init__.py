"""One run: claim, count, stream, cluster, summarise, publish."""
