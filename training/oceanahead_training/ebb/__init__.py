"""`ebb`, the hourly current model: its network, its training data and its recipe."""
