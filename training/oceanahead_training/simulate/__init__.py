"""Simulated oceans to train on."""
