"""A small simulated ocean, for examples and the demo site. None of it was observed."""
