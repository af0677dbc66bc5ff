"""What profilers write, as raw casts: one for each dip."""

from oceanahead.read.instruments.files import read, read_dataset, recognises, recognises_dataset

__all__ = ["read", "read_dataset", "recognises", "recognises_dataset"]
