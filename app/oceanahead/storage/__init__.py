"""What outlives a request: the answer cache and the database."""
