"""Bytes and files to and from the ocean types, one module for each format."""
