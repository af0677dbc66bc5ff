"""Scores, baselines, backtests and their report."""
