"""Casts from files, cleaned."""
