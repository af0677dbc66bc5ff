"""Offline training and export of models."""
