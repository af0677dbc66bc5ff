"""Training for the models of the two papers."""
