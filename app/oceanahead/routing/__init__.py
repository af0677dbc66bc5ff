"""Least-time glider routes. Importing `planner` loads Numba, so do it when a route is first wanted."""
