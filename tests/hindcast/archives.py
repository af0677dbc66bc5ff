"""Small generated archives, and what one untiled forecast makes of them."""

from dataclasses import replace

import numpy as np
import xarray as xr

from oceanahead.forecast.current import forecast_currents
from oceanahead.formats.currents.dataset import to_dataset
from oceanahead.ocean.currents import CurrentField
from oceanahead.ocean.times import DAY

START = np.datetime64("2024-01-01", "s")


def noisy(time, shape, **coordinates):
    """Currents that differ from cell to cell, so that any wrong neighbour shows, with islands and moving gaps."""
    random = np.random.default_rng(0)
    flow = random.normal(0, 0.2, (2, 1, *shape)) + random.normal(0, 0.02, (2, len(time), *shape)).cumsum(axis=1)
    missing = (random.random(shape) < 0.1) | (random.random(flow.shape[1:]) < 0.02)
    u, v = np.where(missing, np.nan, flow).astype(np.float32)
    return CurrentField(u=u, v=v, time=time, **coordinates)


def days(count):
    return START + DAY * np.arange(count)


def stored(field, path):
    to_dataset(field).to_zarr(path, zarr_format=2)
    return path


def assert_equals_untiled(path, field, model, starts=slice(None)):
    made = xr.open_zarr(path, chunks=None).load()
    assert made.status == "complete"
    for start in made.start.values[starts]:
        seen = field.frames(np.flatnonzero(field.time < start + DAY))
        expected = to_dataset(replace(forecast_currents(seen, model, made.sizes["step"]), notes=()))
        found = made.sel(start=start).swap_dims(step="time")
        if field.gridded:
            found, expected = (one.assign_coords(lon=one.lon % 360).sortby(["lat", "lon"]) for one in (found, expected))
        assert set(found.data_vars) == set(expected.data_vars)
        for name in expected.variables:
            xr.testing.assert_allclose(found[name].variable, expected[name].variable, rtol=0, atol=1e-4)
    return made
