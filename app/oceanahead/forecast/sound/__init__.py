"""Forecasts of sound speed."""
