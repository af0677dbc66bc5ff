"""Profiles from variables: tables, gridded series, Argo files and gliders' runs of samples."""

from math import prod

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.axes import check_range
from oceanahead.ocean.casts import Cast
from oceanahead.ocean.types import Float64Array, Times
from oceanahead.physics.seawater import Measured
from oceanahead.read import cf
from oceanahead.read.profiles import argo, measurements
from oceanahead.read.profiles.cleaning import RawCast, check_count
from oceanahead.read.profiles.collector import OUTSIDE, CastCollector
from oceanahead.read.profiles.gridded import at_position
from oceanahead.read.profiles.legs import split_into_casts
from oceanahead.read.profiles.samples import Dims, Samples, find_samples
from oceanahead.read.variables import Contents

_FLAGGED = "Dropped {n} profile(s) whose time or position is missing or flagged bad."


def read(contents: Contents, collector: CastCollector, label: str) -> None:
    samples, lacking = find_samples(contents, collector.options, label)
    if not all(samples.sizes.values()):
        raise InvalidInput("no_data", f"{label} has no values.")
    if contents.lines is not None and (note := cf.text(samples["time"], "note")):
        collector.findings.add(note)
    samples = _in_period(at_position(samples, collector), collector)
    several = [dim for dim, size in samples.sizes.items() if size > 1 and dim not in samples["time"].dims]
    levels = [dim for dim in several if dim in samples[samples.vertical].dims]
    if unplaced := [dim for dim in several if dim not in levels]:
        raise InvalidInput(
            "bad_shape", f"{label} also varies along {quoted(unplaced[0])}, which is no time, depth or position."
        )
    if len(levels) > 1:
        raise InvalidInput("bad_shape", f"{label} has depths along {len(levels)} dimensions besides time.")
    dims = (*(dim for dim in samples.sizes if dim not in levels), *levels)
    if not all(samples.sizes.values()):
        return
    if levels:
        _read_rows(samples, dims, collector, lacking)
    elif lacking:
        raise lacking
    else:
        _read_samples(samples, dims, collector)


def _in_period(samples: Samples, collector: CastCollector) -> Samples:
    when, options = samples["time"].dims, collector.options
    if len(when) != 1 or not (options.since or options.until) or len(samples.sizes) < 2:
        return samples
    wanted = np.flatnonzero(options.in_period(samples.times(when)))
    start, stop = (int(wanted[0]), int(wanted[-1]) + 1) if len(wanted) else (0, 0)
    collector.findings.add(OUTSIDE, samples["time"].size - (stop - start))
    return samples.part({when[0]: slice(start, stop)})


def _read_samples(samples: Samples, dims: Dims, collector: CastCollector) -> None:
    """Every sample has its own time."""
    loaded = samples.measured(dims, collector.options, collector.findings)
    measured = {name: values.ravel() for name, values in loaded.items()}
    time = samples.times(dims).ravel()
    lat, lon = (samples.degrees(axis, dims).ravel() for axis in ("lat", "lon"))
    contents = samples.contents
    is_lowered = contents.lines is not None or str(contents.attrs.get("featureType", "")).lower() == "profile"
    label = samples.labels(dims)
    collector.add_raw(
        split_into_casts(time, measured, lat, lon, collector.findings, label=label, gliding=not is_lowered)
    )


def _read_rows(samples: Samples, dims: Dims, collector: CastCollector, lacking: InvalidInput | None) -> None:
    """Each time has a row of levels."""
    shape = (prod(samples.sizes[dim] for dim in dims[:-1]), -1)
    measured = {
        name: values.reshape(shape)
        for name, values in samples.measured(dims, collector.options, collector.findings).items()
    }
    time = samples.times(dims[:-1]).ravel()
    lat, lon = (np.fmax.reduce(samples.degrees(axis, dims).reshape(shape), axis=1) for axis in ("lat", "lon"))
    kept = ~np.isnat(time)
    collector.findings.add(_FLAGGED, (~kept).sum())
    axis = measured[samples.vertical][0]
    on_one_axis = samples[samples.vertical].ndim == 1 and len(np.unique(axis[np.isfinite(axis)])) == len(axis)
    if on_one_axis and kept.sum() > 1 and not lacking:
        _read_grid(
            time[kept], {name: values[kept] for name, values in measured.items()}, lat[kept], lon[kept], collector
        )
        return
    check_count(len(time))
    secondary = argo.secondary_profiles(samples.contents, dims, time, measured[samples.vertical])
    collector.findings.add("Left out {n} secondary profile(s) of a cycle that has a primary one.", secondary.sum())
    casts = [
        RawCast(time[row], {name: values[row] for name, values in measured.items()}, *_fix(lat[row], lon[row]))
        for row in np.flatnonzero(kept & ~secondary)
    ]
    collector.add_raw(casts, lacking)


def _read_grid(time: Times, measured: Measured, lat: Float64Array, lon: Float64Array, collector: CastCollector) -> None:
    """A series on its own levels is someone's finished product: it keeps its levels and its values."""
    fixes = np.flatnonzero(np.isfinite(lat + lon))
    if len(fixes):
        nearest = fixes[np.maximum(np.searchsorted(fixes, np.arange(len(time)), "right") - 1, 0)]
        lat, lon = lat[nearest], lon[nearest]
        check_range("lat", lat)
        check_range("lon", lon)
    elif collector.options.position:
        lat, lon = (np.full(len(time), degrees) for degrees in collector.options.position)
    last_lat, _ = _fix(lat[-1], lon[-1])
    depth = measurements.depths({name: values[0] for name, values in measured.items()}, last_lat, collector.findings)
    depth, levels = np.unique(depth, return_index=True)
    depth, levels = depth[np.isfinite(depth)], levels[np.isfinite(depth)]
    if not len(depth):
        return
    north, east = (None, None) if last_lat is None else (lat[:, None], lon[:, None])
    ordered = {name: values[:, levels] for name, values in measured.items()}
    if collector.options.prefer_measured and "sound_speed" in ordered:
        ordered = {"sound_speed": ordered["sound_speed"]}
    speed = measurements.sound_speeds(ordered, depth, north, east, collector.findings)
    collector.add(Cast(time[row], depth, speed[row], *_fix(lat[row], lon[row])) for row in range(len(time)))


def _fix(lat: float, lon: float) -> tuple[float, float] | tuple[None, None]:
    return (float(lat), float(lon)) if np.isfinite(lat + lon) else (None, None)
