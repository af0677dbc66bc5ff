"""Currents from files and Datasets, and to NetCDF, CSV and PNG."""
