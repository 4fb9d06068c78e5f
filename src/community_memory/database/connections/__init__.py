"""The connections to one server: sharing them, setting them up, and giving up on them."""
