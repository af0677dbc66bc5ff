"""Forecasts of currents, by the day and by the hour, with wind and a provider's forecast."""
