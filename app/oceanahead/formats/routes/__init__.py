"""Route requests in, and routes out, one module for each format."""
