"""A field of currents, corrected by what a glider has measured in it.

What the field missed on each dive is spread around that dive, fading with distance and time. Where the misses
swing with the tide, so does the correction.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self, TypeVar

import numpy as np

from oceanahead.forecast.dives.dive_model import DiveModel, Spans, correlation, nearness, recent_dives
from oceanahead.forecast.dives.matching import along_dives, frame_times, score
from oceanahead.ocean.comparison import Scores
from oceanahead.ocean.field import Field
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.route import USUAL_DIVE_DEPTH
from oceanahead.ocean.times import DAY, HOUR
from oceanahead.ocean.track import ComplexArray, Track, offset
from oceanahead.ocean.types import Float64Array, Times, Values
from oceanahead.physics.depth_average import depth_average

AnyField = TypeVar("AnyField", bound=Field)

_REACHES = 3.5
"""A correction is nothing this many of its own reaches from a dive."""
_LEAST_TIDE = 0.03
_TIDE_STEP = np.timedelta64(90, "m")
_TIDE_WHOLE_HOURS, _TIDE_GONE_HOURS = 48, 60
_SLOW_FRAME_HOURS = np.array([0, 12, 24])
# Until the dives say otherwise, a field is off by half the current's own strength.
_USUAL_ERROR_SHARE, _LEAST_USUAL_ERROR, _USUAL_ERROR_DAYS = 0.5, 0.05, 0.5
_LEAST_ERROR = 0.015
_SMALLER = "Give a smaller area, as with box."
_NO_MATCH = "No dive with a current lies within the currents' area and times, so the surfacings do not correct them."


class Learned(NamedTuple):
    """What a planner takes from the surfacings."""

    field: Field
    """Averaged over the dive and corrected, with `notes` that say how."""
    sea_error: float | None
    speed: float | None
    scores: Scores | None
    """Of the field as it was given."""


def learn(field: Field, track: Track, dive_depth: float, level: Field | None = None) -> Learned:
    """A corrected daily field becomes snapshots, with more of them in the days after the last fix.

    With `level`, which is the field at one depth, that is corrected in place of the average over the dive.
    """
    averaged = level or (field if field.grid.depth is None else depth_average(field, dive_depth))
    averaged = averaged.noted(*track.notes)
    correction = Correction.fit([field if level else averaged], track, dive_depth)
    if correction is None:
        return Learned(averaged.noted(_NO_MATCH), None, track.speed, None)
    better = _with_finer_frames(averaged, correction, track.time[-1])
    return Learned(better, correction.sea_error, track.speed, correction.scores)


def _with_finer_frames(field: Field, correction: "Correction", last_fix: np.datetime64) -> Field:
    """Corrected, at frames that are close enough after the last fix to follow the correction."""
    times, span = frame_times(field)
    if field.step <= _TIDE_STEP:
        return correction.added_to(field, Spans.between(times, times))
    tidal_steps = np.arange(0 * HOUR, _TIDE_GONE_HOURS * HOUR + _TIDE_STEP, _TIDE_STEP)
    extra = last_fix + (tidal_steps if correction.has_tide else _SLOW_FRAME_HOURS * HOUR)
    first, end = times[0] - span // 2, times[-1] + span // 2
    finer = np.unique(np.r_[first, times, extra[(extra > first) & (extra < end)], end])
    # Between frames that are far apart, a tide would be smeared into a steady current.
    tide = np.interp((finer - last_fix) / HOUR, [0, _TIDE_WHOLE_HOURS, _TIDE_GONE_HOURS], [1, 1, 0], left=0)
    return correction.added_to(_snapshots(field, times, finer), Spans.between(finer, finer), tide * correction.has_tide)


def corrected(
    field: AnyField, track: Track, past: Field | None = None, dive_depth: float = USUAL_DIVE_DEPTH
) -> AnyField:
    """`field` at its own frames, with every level moved alike. The dives are compared with `past` where it has them."""
    correction = Correction.fit([field] if past is None else [past, field], track, dive_depth)
    if correction is None:
        return field.noted(*track.notes, _NO_MATCH)
    times, span = frame_times(field)
    return correction.added_to(field.noted(*track.notes), Spans.between(times - span // 2, times + span // 2))


@dataclass(frozen=True)
class Correction:
    model: DiveModel
    """Of what the glider measured, less the field."""
    dives: Track
    lat: Float64Array
    lon: Float64Array
    """The middle of each dive."""
    scores: Scores | None
    sea_error: float

    @classmethod
    def fit(cls, fields: list[Field], track: Track, dive_depth: float) -> Self | None:
        """Each dive is compared with the first field that covers it. None if there is no such dive."""
        dives = recent_dives(track)
        if not len(dives):
            return None
        modelled = np.full(len(dives), np.nan, complex)
        # Yesterday's dives say more than none, though the download begins today.
        for reach in (0 * HOUR, DAY):
            for field in fields:
                if np.isnan(modelled).any():
                    modelled = np.where(np.isnan(modelled), along_dives(field, dives, dive_depth, reach), modelled)
        known = np.isfinite(modelled)
        if not known.any():
            return None
        scores, dives, modelled = score(dives, modelled), dives.rows(known), modelled[known]
        spans = Spans.between(dives.start, dives.time)
        lat, lon = track.places_at(3600 * spans.middle)
        km_apart = np.abs(offset(lat[:, None], lon[:, None], lat, lon)) / 1000
        misses = dives.current - modelled
        model = DiveModel.fit(spans, misses, track.last_fix[0], km_apart)
        return cls(model, dives, lat, lon, scores, _sea_error(model, misses, modelled, km_apart))

    @property
    def tide(self) -> float:
        """The root mean square speed of the swings that are added in the next day."""
        hours = self.model.dives.middle[-1] + np.arange(25.0)
        km = np.abs(offset(self.lat[-1], self.lon[-1], self.lat, self.lon)) / 1000
        swings = self.model.swings(Spans(hours, np.zeros(len(hours))), km)
        return float(np.sqrt(np.mean(np.abs(swings) ** 2)))

    @property
    def has_tide(self) -> bool:
        return self.tide >= _LEAST_TIDE

    def added_to(self, field: AnyField, spans: Spans, tide: Float64Array | None = None) -> AnyField:
        """`tide` is the share of the tide that each frame gets: all of it by default."""
        grid = field.grid
        assert grid.lat is not None
        assert grid.lon is not None
        lat, lon = np.meshgrid(grid.lat, grid.lon, indexing="ij") if grid.is_rectilinear else (grid.lat, grid.lon)
        lat, lon = lat.ravel(), lon.ravel()
        by_reach: dict[float, ComplexArray] = {}
        for part, variance in zip(self.model.parts, self.model.variances, strict=True):
            in_time = variance * correlation(part, spans, self.model.dives) * self.model.weights
            if part.rotates and tide is not None:
                in_time *= tide[:, None]
            if in_time.any():
                by_reach[part.km] = by_reach.get(part.km, 0) + in_time

        u, v = (values.reshape(len(values), grid.layered_shape[0], -1).copy() for values in (field.u, field.v))
        from_last = np.abs(offset(self.lat[-1], self.lon[-1], lat, lon)) / 1000
        track_km = np.abs(offset(self.lat[-1], self.lon[-1], self.lat, self.lon)).max() / 1000
        for reach, in_time in by_reach.items():
            near = np.flatnonzero(from_last < _REACHES * reach + track_km)
            for cells in np.array_split(near, 1 + len(near) // 8192):
                km = np.abs(offset(self.lat[:, None], self.lon[:, None], lat[cells], lon[cells])) / 1000
                fading = nearness(km, reach).astype(np.float32)
                u[..., cells] += (in_time.real.astype(np.float32) @ fading)[:, None]
                v[..., cells] += (in_time.imag.astype(np.float32) @ fading)[:, None]
        better = field.with_variables(u=u.reshape(field.u.shape), v=v.reshape(field.v.shape))
        return better.noted(self._note(), *self.model.notes(self.dives))

    def _note(self) -> str:
        tide = f", which add a tide or inertial swing of {self.tide:.2f} m/s" if self.has_tide else ""
        return f"The currents near the glider are corrected by its last {len(self.dives)} dive(s){tide}."


def _sea_error(model: DiveModel, misses: ComplexArray, modelled: ComplexArray, km_apart: Float64Array) -> float:
    """Of each component. Tides are left out, since they carry a glider back as far as they carry it off."""
    lasting = (misses - model.swings(model.dives, km_apart))[~model.wild]
    days = (np.ptp(model.dives.middle) + model.dives.length.mean()) / 24
    usual = max(_USUAL_ERROR_SHARE**2 * np.mean(np.abs(modelled) ** 2), 2 * _LEAST_USUAL_ERROR**2)
    mean_square = np.average([np.mean(np.abs(lasting) ** 2), usual], weights=[max(days, 0.1), _USUAL_ERROR_DAYS])
    return round(max(_LEAST_ERROR, float(np.sqrt(mean_square / 2))), 3)


def _snapshots(field: Field, times: Times, finer: Times) -> Field:
    """The field at `finer` times, linear between its frames, which hold at `times`."""
    check_decoded_size(len(finer) * len(field.variables) * field.u[0].size, "Once corrected, the currents", _SMALLER)
    position = np.interp((finer - times[0]) / HOUR, (times - times[0]) / HOUR, np.arange(len(times)))

    def resampled(values: Values) -> Values:
        frames = np.empty((len(finer), *values.shape[1:]), np.float32)
        for frame, before, later in zip(frames, position.astype(int), (position % 1).tolist(), strict=True):
            frame[...] = values[before] + later * (values[before + 1] - values[before]) if later else values[before]
        return frames

    variables = {name: resampled(values) for name, values in field.variables.items()}
    return Field(variables=variables, grid=field.grid, time=finer, frame_span=0 * HOUR, notes=field.notes)
