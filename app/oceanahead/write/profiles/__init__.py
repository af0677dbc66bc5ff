"""Sound speed profiles to files."""
