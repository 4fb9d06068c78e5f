"""Find texts by what they mean: the model, the stored vectors, and each process's cache."""
