"""Routes to files."""
