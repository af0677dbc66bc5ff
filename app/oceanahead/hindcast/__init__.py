"""Forecasts from every start date of an archive, block by block on Dask. Needs the extra `scale`."""
