"""Currents to files."""
