"""Ocean types to files: one module for each format."""
