"""Where a glider that has stopped flying will drift, and whether it will run aground."""

from datetime import datetime, timedelta

import contourpy
import numpy as np
import shapely
from scipy import ndimage
from shapely.geometry.base import BaseGeometry

from oceanahead.motion.chart import Chart, make_chart
from oceanahead.motion.draws import origins
from oceanahead.motion.drift_paths import Paths, carry
from oceanahead.motion.frames import Frames
from oceanahead.motion.options import SeaOptions
from oceanahead.ocean.axes import wrap_longitude
from oceanahead.ocean.geodesy import Place
from oceanahead.ocean.local_map import LocalMap
from oceanahead.ocean.outlook import ChartedOutlook, Drift, Position
from oceanahead.ocean.times import HOUR, describe
from oceanahead.ocean.types import Float64Array

PARTICLES = 1000
CHANCES = (0.5, 0.9)
_SEED = 3
_BINS = 128
_SMOOTHING = 0.25
"""Of the cloud's standard deviation."""
_LEAST_SMOOTHING_METRES = 50.0
_BELOW_THE_PEAK = 0.9
_BRISK_CURRENT = 1.0
_OPEN_SEA_DEPTH = 50


def drift_from(
    frames: Frames, options: SeaOptions, start: Place, hours: float, dives_error: float = 0.0
) -> ChartedOutlook:
    """`dives_error` can only widen the areas: the mean over a dive errs less than the current at one depth."""
    # Keep-out areas stop nothing that drifts, so they are left off the chart and only counted.
    chart = chart_around(frames, options.model_copy(update={"keep_out": None}), start)
    error = chart.error._replace(sea_error=np.maximum(chart.error.sea_error, dives_error))
    seconds = 3600 * np.r_[np.arange(hours, dtype=float), hours]
    expected = carry(chart.sea, chart.places, seconds, step_on(chart))
    starts = np.repeat(chart.places, PARTICLES, axis=0)
    drawn = carry(chart.sea, starts, seconds, step_on(chart), error=error, origins=origins(PARTICLES, _SEED))

    keep_out_share = 0.0
    if options.keep_out is not None:
        chart = make_chart(frames, options, {"the start": start})
        tracks = shapely.linestrings(drawn.places[..., ::-1])
        keep_out_share = len(set(shapely.STRtree(chart.hazards.shapes).query(tracks, "intersects")[0])) / PARTICLES

    ends = drawn.places[:, -1]
    local = LocalMap(*np.median(ends, axis=0))
    areas = [
        local.feature(area, name=f"{chance:.0%}", chance=chance, time=stamp_at(frames, seconds[-1]))
        for chance, area in zip(CHANCES, _likeliest(local.metres(ends)), strict=True)
    ]
    is_stranded = np.isfinite(drawn.stopped) & ~drawn.off_grid
    stranded = drawn.stopped[is_stranded]
    afloat = seconds <= expected.stopped[0]
    beyond, held = beyond_forecast(frames, hours)
    answer = Drift(
        track=tuple(position(frames, *fix) for fix in zip(expected.places[0, afloat], seconds[afloat], strict=True)),
        areas={"type": "FeatureCollection", "features": areas},
        stranding_share=len(stranded) / PARTICLES,
        stranding_earliest=_time_at(frames, stranded.min()) if len(stranded) else None,
        stranding_median=_time_at(frames, float(np.median(stranded))) if len(stranded) else None,
        keep_out_share=keep_out_share,
        off_grid_share=float(drawn.off_grid.mean()),
        hours_beyond_forecast=beyond,
        notes=(
            *_stopping_notes(expected, drawn),
            *_doubts_on_land(chart, ends[is_stranded]),
            *held,
            *chart_notes(frames, chart),
        ),
    )
    return ChartedOutlook(answer, frames.field, chart.keep_out)


def chart_around(frames: Frames, options: SeaOptions, start: Place) -> Chart:
    name = "the start ({:g}, {:g})".format(*start)
    chart = make_chart(frames, options, {name: start})
    chart.check(name, chart.places[0].tolist())
    return chart


def step_on(chart: Chart) -> float:
    """Seconds in which a parcel crosses about one cell at most."""
    return max(60.0, chart.cell / _BRISK_CURRENT)


def stamp_at(frames: Frames, seconds: float) -> str:
    return f"{_time_at(frames, seconds):%Y-%m-%dT%H:%M:%SZ}"


def position(frames: Frames, place: Float64Array, seconds: float) -> Position:
    return Position(round(float(place[0]), 6), round(float(wrap_longitude(place[1])), 6), _time_at(frames, seconds))


def chart_notes(frames: Frames, chart: Chart) -> tuple[str, ...]:
    stale = [f"{frames.stale} So this starts at {describe(frames.depart)}."] if frames.stale else []
    return tuple(
        dict.fromkeys((*stale, *chart.warnings, *chart.hazards.seabed.notes, *frames.field.notes, *chart.notes))
    )


def beyond_forecast(frames: Frames, hours: float) -> tuple[float, list[str]]:
    """The hours after the currents end, and a note if there are any."""
    beyond = round(float(np.clip(hours - (frames.end - frames.depart) / HOUR, 0, hours)), 2)
    note = f"{frames.holding(beyond)} The areas leave out how the currents change after that."
    return beyond, [note] if beyond else []


def _time_at(frames: Frames, seconds: float) -> datetime:
    return datetime.fromisoformat(f"{frames.depart}Z") + timedelta(seconds=round(seconds))


def _stopping_notes(expected: Paths, drawn: Paths) -> list[str]:
    notes = []
    if np.isfinite(expected.stopped[0]):
        how = "leaves the grid" if expected.off_grid[0] else "runs aground"
        notes.append(f"In the currents as given, the glider {how} after {expected.stopped[0] / 3600:.0f} h.")
    if drawn.off_grid.any():
        notes.append(
            f"{drawn.off_grid.mean():.1%} of the draws leave the grid. The areas count them at its edge, and they may "
            "run aground beyond it: give currents for a larger area."
        )
    return notes


def _doubts_on_land(chart: Chart, strandings: Float64Array) -> list[str]:
    in_open_sea = np.count_nonzero(chart.hazards.seabed.at(*strandings.T) > _OPEN_SEA_DEPTH)
    note = (
        f"{in_open_sea / PARTICLES:.1%} of the draws run aground where the water seems over {_OPEN_SEA_DEPTH} m deep. "
        "Any cell that lacks a current counts as land, so check on a chart: it may be a steep coast, or a gap in the "
        "data, as at a radar's edge."
    )
    return [note] if in_open_sea else []


def _likeliest(points: Float64Array) -> list[BaseGeometry]:
    """For each of `CHANCES`, the smallest smooth area that holds that share of the points."""
    middle = points.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(points.T))
    along = (points - middle) @ axes  # A cloud is often a thin streak, which is smoothed along its own length.
    smoothing = np.maximum(_SMOOTHING * np.sqrt(np.abs(variances)), _LEAST_SMOOTHING_METRES)
    low, high = along.min(axis=0) - 5 * smoothing, along.max(axis=0) + 5 * smoothing
    counts, _ = np.histogramdd(along, _BINS, list(zip(low, high, strict=True)))
    size = (high - low) / _BINS
    density = ndimage.gaussian_filter(counts, np.maximum(smoothing / size, 0.5).tolist(), mode="constant")
    at_points = ndimage.map_coordinates(density, ((along - low) / size - 0.5).T, order=1)

    def in_metres(bins: Float64Array) -> Float64Array:
        return np.asarray(((bins + 0.5) * size + low) @ axes.T + middle)

    contours = contourpy.contour_generator(z=density.T, fill_type="OuterOffset")
    areas: list[BaseGeometry] = []
    for chance in CHANCES:
        # Points that are all in one place would lie on the outline itself.
        level = min(float(np.quantile(at_points, 1 - chance)), _BELOW_THE_PEAK * float(at_points.max()))
        rings = (np.split(corners, ends[1:-1]) for corners, ends in zip(*contours.filled(level, np.inf), strict=True))
        in_bins = shapely.MultiPolygon([shapely.Polygon(outline, holes) for outline, *holes in rings])
        areas.append(shapely.transform(in_bins.simplify(0.05), in_metres))
    return areas
