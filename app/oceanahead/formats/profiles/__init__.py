"""Sound speed profiles and casts, one module for each format."""
