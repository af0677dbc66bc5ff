"""Profiles to and from xarray Datasets: gridded series, Argo files and gliders' runs of samples."""

from math import prod

import numpy as np
import xarray as xr

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.axes import check_range
from oceanahead.ocean.casts import Cast
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.types import Float64Array, Mask, Times
from oceanahead.physics.seawater import Measured
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles import measurements
from oceanahead.read.profiles.cleaning import RawCast, check_count
from oceanahead.read.profiles.gridded import at_position
from oceanahead.read.profiles.legs import split_into_casts
from oceanahead.read.profiles.series import OUTSIDE, Series
from oceanahead.read.profiles.variables import Dims, Variables, find_variables

_FLAGGED = "Dropped {n} profile(s) whose time or position is missing or flagged bad."


def from_dataset(dataset: xr.Dataset, options: ReadOptions) -> Profiles:
    series = Series(options)
    read(dataset, series, "The dataset")
    return series.profiles()


def read(dataset: xr.Dataset, series: Series, label: str) -> None:
    variables, lacking = find_variables(dataset, series, label)
    if not all(variables.dataset.sizes[dim] for dim in variables.dims):
        raise InvalidInput("no_data", f"{label} has no values.")
    variables = _in_period(at_position(variables, series), series)
    when, vertical = variables["time"].dims, variables[variables.vertical].dims
    if unplaced := [dim for dim in variables.dims if dim not in (*when, *vertical) and dataset.sizes[dim] > 1]:
        raise InvalidInput(
            "bad_shape", f"{label} also varies along {quoted(unplaced[0])}, which is no time, depth or position."
        )
    levels = [dim for dim in vertical if dim not in when and variables.dataset.sizes[dim] > 1]
    if len(levels) > 1:
        raise InvalidInput("bad_shape", f"{label} has depths along {len(levels)} dimensions besides time.")
    dims = (*(dim for dim in variables.dims if dim not in levels), *levels)
    if not all(variables.dataset.sizes[dim] for dim in dims):
        return
    if levels:
        _read_rows(variables, dims, series, lacking)
    elif lacking:
        raise lacking
    else:
        _read_samples(variables, dims, series)


def _in_period(variables: Variables, series: Series) -> Variables:
    when = variables["time"].dims
    if len(when) != 1 or not (series.options.since or series.options.until) or len(variables.dims) < 2:
        return variables
    wanted = np.flatnonzero(series.in_period(variables.times(when)))
    start, stop = (wanted[0], wanted[-1] + 1) if len(wanted) else (0, 0)
    series.findings.add(OUTSIDE, variables["time"].size - (stop - start))
    return variables.part({when[0]: slice(start, stop)})


def _read_samples(variables: Variables, dims: Dims, series: Series) -> None:
    """Every sample has its own time."""
    measured = {name: values.ravel() for name, values in variables.measured(dims, series).items()}
    lat, lon = (variables.degrees(axis, dims).ravel() for axis in ("lat", "lon"))
    lowered = str(variables.dataset.attrs.get("featureType", "")).lower() == "profile"
    time = variables.times(dims).ravel()
    series.add_raw(split_into_casts(time, measured, lat, lon, series.findings, gliding=not lowered))


def _read_rows(variables: Variables, dims: Dims, series: Series, lacking: InvalidInput | None) -> None:
    """Each time has a row of levels."""
    shape = (prod(variables.dataset.sizes[dim] for dim in dims[:-1]), -1)
    measured = {name: values.reshape(shape) for name, values in variables.measured(dims, series).items()}
    time = variables.times(dims[:-1]).ravel()
    lat, lon = (np.fmax.reduce(variables.degrees(axis, dims).reshape(shape), axis=1) for axis in ("lat", "lon"))
    kept = ~np.isnat(time)
    series.findings.add(_FLAGGED, (~kept).sum())
    axis = measured[variables.vertical][0]
    on_one_axis = variables[variables.vertical].ndim == 1 and len(np.unique(axis[np.isfinite(axis)])) == len(axis)
    if on_one_axis and kept.sum() > 1 and not lacking:
        _read_grid(time[kept], {name: values[kept] for name, values in measured.items()}, lat[kept], lon[kept], series)
        return
    check_count(len(time))
    secondary = _secondary(variables, time, measured[variables.vertical])
    series.findings.add("Left out {n} secondary profile(s) of a cycle that has a primary one.", secondary.sum())
    casts = [
        RawCast(time[row], {name: values[row] for name, values in measured.items()}, *_fix(lat[row], lon[row]))
        for row in np.flatnonzero(kept & ~secondary)
    ]
    series.add_raw(casts, lacking)


def _read_grid(time: Times, measured: Measured, lat: Float64Array, lon: Float64Array, series: Series) -> None:
    """A series on its own levels is someone's finished product: it keeps its levels and its values."""
    fixes = np.flatnonzero(np.isfinite(lat + lon))
    if len(fixes):
        nearest = fixes[np.maximum(np.searchsorted(fixes, np.arange(len(time)), "right") - 1, 0)]
        lat, lon = lat[nearest], lon[nearest]
        check_range("lat", lat)
        check_range("lon", lon)
    elif series.options.position:
        lat, lon = (np.full(len(time), degrees) for degrees in series.options.position)
    last_lat, _ = _fix(lat[-1], lon[-1])
    depth = measurements.depths({name: values[0] for name, values in measured.items()}, last_lat, series.findings)
    depth, levels = np.unique(depth, return_index=True)
    depth, levels = depth[np.isfinite(depth)], levels[np.isfinite(depth)]
    if not len(depth):
        return
    north, east = (None, None) if last_lat is None else (lat[:, None], lon[:, None])
    ordered = {name: values[:, levels] for name, values in measured.items()}
    speed = measurements.sound_speeds(ordered, depth, north, east, series.findings)
    series.add(Cast(time[row], depth, speed[row], *_fix(lat[row], lon[row])) for row in range(len(time)))


def _secondary(variables: Variables, time: Times, vertical: Float64Array) -> Mask:
    """An Argo cycle's extra profiles: so labelled, or else the shallower ones of those that share a time."""
    secondary = np.zeros(len(time), bool)
    scheme = variables.letters("vertical_sampling_scheme")
    if scheme is not None and scheme.shape == time.shape and (scheme == "P").any():
        secondary = np.isin(scheme, ("N", "S", "B"))
    elif variables.is_argo:
        order = np.lexsort([-np.nan_to_num(vertical).max(axis=1), time])
        secondary[order[1:]] = time[order[1:]] == time[order[:-1]]
    return secondary


def _fix(lat: float, lon: float) -> tuple[float, float] | tuple[None, None]:
    return (float(lat), float(lon)) if np.isfinite(lat + lon) else (None, None)
