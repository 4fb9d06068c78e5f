"""A team's settings, and the deployment's for its workers."""
