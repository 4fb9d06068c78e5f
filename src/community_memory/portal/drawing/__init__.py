"""Pictures of communities and graphs. The same input always gives the same picture."""
