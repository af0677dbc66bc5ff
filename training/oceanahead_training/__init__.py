"""Offline training, export and evaluation of models."""
