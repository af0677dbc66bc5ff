"""Files and request bodies to ocean types."""
