"""Store a run's communities unseen, then make them current in one step."""
