"""The only path from observations, through a model, to a forecast."""
