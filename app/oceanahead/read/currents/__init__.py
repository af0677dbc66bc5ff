"""Currents from files."""
