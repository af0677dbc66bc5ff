"""Answers that are shapes on a map: drift, reach, and a comparison along a track."""
