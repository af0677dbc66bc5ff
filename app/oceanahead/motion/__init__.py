"""The sea that a glider meets: sampling a field, hazards, error draws, and flying or drifting through them."""
