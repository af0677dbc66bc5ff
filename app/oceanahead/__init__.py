"""Forecasts of ocean currents and sound speed profiles."""
