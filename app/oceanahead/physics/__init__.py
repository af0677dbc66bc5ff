"""Sea water, acoustics, and means in time and depth."""
