"""pandas data frames and NetworkX graphs, in and out."""
