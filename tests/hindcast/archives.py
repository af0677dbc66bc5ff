"""Small generated archives, and what one untiled forecast makes of them."""

import hashlib
import json
from dataclasses import replace

import numpy as np
import pytest
import xarray as xr

from oceanahead.forecast.currents.daily import forecast_currents
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY
from oceanahead.write.currents.dataset import to_dataset

START = np.datetime64("2024-01-01", "s")


def noisy(time, shape, **coordinates):
    """Currents that differ from cell to cell, so that any wrong neighbour shows, with islands and moving gaps."""
    random = np.random.default_rng(0)
    flow = random.normal(0, 0.2, (2, 1, *shape)) + random.normal(0, 0.02, (2, len(time), *shape)).cumsum(axis=1)
    missing = (random.random(shape) < 0.1) | (random.random(flow.shape[1:]) < 0.02)
    u, v = np.where(missing, np.nan, flow).astype(np.float32)
    return Field.of(u=u, v=v, time=time, **coordinates)


def blurring_model(folder):
    """Every current and cell size within 5 cells counts alike, so a halo one cell short shows at once."""
    onnx = pytest.importorskip("onnx")
    blurs = "".join(
        f"""
        {part}_gaps = IsNaN({part})
        {part}_filled = Where({part}_gaps, zero, {part})
        {part}_sum = Add({part}_filled, size)
        {part}_next = AveragePool<kernel_shape = [11, 11], pads = [5, 5, 5, 5]>({part}_sum)"""
        for part in "uv"
    )
    graph = onnx.parser.parse_model(
        f"""<ir_version: 9, opset_import: ["" : 17]>
        blur (float[1, l, y, x] u, float[1, l, y, x] v, float[2, y, x] cell_km)
        => (float[1, l, y, x] u_next, float[1, l, y, x] v_next) {{
            zero = Constant<value_float = 0.0>()
            log_km = Log(cell_km)
            mean = ReduceMean<axes = [0]>(log_km)
            size = Sin(mean)
            {blurs}
        }}"""
    ).SerializeToString()
    manifest = {"format_version": 1, "name": "blur", "task": "current", "description": "", "reach": 5}
    manifest |= {"window": 1, "shortest_window": 1, "steps": 1, "takes_gaps": True}
    folder.mkdir()
    (folder / "model.onnx").write_bytes(graph)
    (folder / "manifest.json").write_text(json.dumps(manifest | {"sha256": hashlib.sha256(graph).hexdigest()}))
    return str(folder)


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
        if field.grid.is_rectilinear:
            found, expected = (one.assign_coords(lon=one.lon % 360).sortby(["lat", "lon"]) for one in (found, expected))
        assert set(found.data_vars) == set(expected.data_vars)
        for name in expected.variables:
            xr.testing.assert_allclose(found[name].variable, expected[name].variable, rtol=0, atol=1e-4)
    return made
