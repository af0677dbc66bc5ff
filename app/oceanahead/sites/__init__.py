"""Sites: named places whose observations are kept, forecast from, and used to score earlier forecasts."""
