"""Which entities, predicates and texts match a question, by words and by meaning."""
