"""Piloting a mission: from the glider's last surfacing to its next file."""

import re
from collections.abc import Mapping
from dataclasses import fields, replace
from datetime import UTC, date, datetime
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.forecast.dives.correction import Learned
from oceanahead.forecast.dives.matching import frame_times
from oceanahead.ocean.field import Field
from oceanahead.ocean.mission import ChartedMission, MissionRoute, StationReport
from oceanahead.ocean.route import ChartedRoute, Route
from oceanahead.ocean.times import DAY, HOUR, describe
from oceanahead.ocean.track import Track
from oceanahead.operations.ahead import end_of, reaching_ahead
from oceanahead.operations.planning import PlanInputs, PlanRequest, forecast_if_needed, learn_from, read_inputs
from oceanahead.read.gliders import Logs
from oceanahead.read.gliders.mission import read_mission_file, with_paths
from oceanahead.read.inputs import Data
from oceanahead.read.source import Source
from oceanahead.routing.mission_options import Mission
from oceanahead.write.routes.wording import stamp

MissionFile = str | PathLike[str] | Mapping[str, Any]
"""A mission's path, or its keys."""

_LEAST_HOURS_AHEAD = 48
"""Currents that end sooner than this after now are carried on by a forecast."""
_CLOCK_TOLERANCE = np.timedelta64(10, "m")
_SEAGLIDER_NAME = re.compile(r"sg\d+")
_OLD_FIX_HOURS = 8
_SPEED_TOLERANCE = 0.2
_DIVES_TO_JUDGE = 6


def plan_mission(
    dataset: Data,
    mission: MissionFile,
    surfacings: Logs,
    *,
    now: str | date | None = None,
    wind: "Data | None" = None,
) -> MissionRoute:
    """The way on from a glider's last fix, through the stations that it has not passed.

    Args:
        dataset: Currents on a grid, as an xarray Dataset, a path or several. If they end now, they are forecast.
        mission: A TOML file, or its keys: `stations`, `glider`, any option of a route, and any reading option.
        surfacings: The glider's logs, or a list of `{"start", "time", "lat", "lon", "u", "v"}`.
        now: The present, in place of the clock's. Later surfacings are left out.
        wind: The 10 m wind, under which the currents are forecast beyond their end.
    """
    return chart_mission(read_mission(mission_request(dataset, mission, surfacings, now=now, wind=wind))).answer


def mission_request(
    dataset: "Data | None", mission: MissionFile, surfacings: Logs, wind: "Data | None" = None, **options: Any
) -> PlanRequest:
    """From a caller whose file names may be opened."""
    given = with_paths(dict(mission), Path()) if isinstance(mission, Mapping) else Source.at(Path(mission))
    return PlanRequest(dataset, {"mission": given, **options}, surfacings, wind=wind)


def read_mission(request: PlanRequest) -> PlanInputs[Mission]:
    inputs = read_inputs(Mission, with_mission_keys(request))
    name = inputs.track and inputs.track.glider
    if "glider" in inputs.options.model_fields_set or not _SEAGLIDER_NAME.fullmatch(name or ""):
        return inputs
    return replace(inputs, options=inputs.options.model_copy(update={"glider": "seaglider"}))


def with_mission_keys(request: PlanRequest) -> PlanRequest:
    """With the keys of `mission` among its options. Those beside it take the place of its own."""
    beside = {name: value for name, value in request.options.items() if value is not None}
    mission = beside.pop("mission", {})
    if isinstance(mission, Source):
        mission = read_mission_file(mission)
    if not isinstance(mission, Mapping) or "stations" not in {**mission, **beside}:
        keys = (
            f" It has {', '.join(map(str, list(mission)[:12]))[:200]}."
            if mission and isinstance(mission, Mapping)
            else ""
        )
        raise InvalidInput("bad_mission", f"The mission needs stations, each with a name and a position.{keys}")
    if request.surfacings is None:
        raise InvalidInput("no_fix", "A mission goes on from the glider's last fix. Give its surfacings.")
    return replace(request, options={**mission, **beside})


def chart_mission(inputs: PlanInputs[Mission]) -> ChartedMission:
    from oceanahead.routing.mission import plan_way_on
    from oceanahead.routing.mission_progress import progress_of
    from oceanahead.routing.mission_route import joined

    assert inputs.track is not None
    now = _present(inputs.options, inputs.track)
    track = inputs.track.until(now)
    fix_age = round(float((now - track.time[-1]) / HOUR), 2)
    _check_fix(track, fix_age, inputs.options)
    currents, forecast_warnings = reaching_ahead(forecast_if_needed(inputs), inputs, _LEAST_HOURS_AHEAD)
    _check_currents(currents, track, now, forecast_warnings)
    learned, mission = learn_from(currents, track, inputs.options)
    end = end_of(currents)
    way = plan_way_on(learned.field, mission, track, progress_of(inputs.options, track, now), end)

    warnings = (*way.warnings, *forecast_warnings, *_doubts(mission, learned, fix_age))
    next_route = _warned(way.next_file.route, warnings)
    warnings += (*_after_the_file(way.next_file, mission), *_after_a_hold(way.next_file.route, way.stations))
    whole = _warned(joined([stretch.route for stretch in way.stretches], _aware(end)), warnings)
    whole = replace(whole, file_refusal=next_route.file_refusal)
    answer = MissionRoute(
        **{field.name: getattr(whole, field.name) for field in fields(Route)},
        next_waypoints=next_route.waypoints[1:],
        stations=tuple(way.stations),
        glider_name=track.glider,
        now=_aware(now),
        fix_age_hours=fix_age,
        forecast_age_hours=_forecast_age(currents, now),
        forecast_hours_left=round(float((end - now) / HOUR), 2),
        scores=learned.scores,
        speed=mission.speed,
        measured_speed=learned.speed,
        sea_error=mission.sea_error,
    )
    return ChartedMission(answer, replace(way.stretches[0], route=answer), replace(way.next_file, route=next_route))


def _present(mission: Mission, track: Track) -> np.datetime64:
    """A stated `now` replays the past. By the clock, leaving out later fixes would plan from a wrong place."""
    now: np.datetime64 = mission.present()
    if mission.now is None and track.time[-1] > now + _CLOCK_TOLERANCE:
        raise InvalidInput(
            "bad_time",
            f"The last fix is from {describe(track.time[-1])}, and it is now only {describe(now)}. "
            "Check that the logs' times are UTC, and this computer's clock.",
        )
    return now if mission.now else max(now, track.time[-1])


def _check_fix(track: Track, age_hours: float, mission: Mission) -> None:
    if age_hours > mission.max_fix_age:
        raise InvalidInput(
            "stale_fix",
            f"The last fix is from {describe(track.time[-1])}, {age_hours:,.0f} hours ago, and the glider may be far "
            "from it. Give newer logs. To replay a past day, give now; to accept an old fix, raise max_fix_age.",
        )


def _check_currents(currents: Field, track: Track, now: np.datetime64, warnings: list[str]) -> None:
    end = end_of(currents)
    if end <= now:
        raise InvalidInput(
            "stale_currents",
            " ".join(
                [f"The currents end at {describe(end)}, and it is now {describe(now)}. Download newer ones.", *warnings]
            ),
        )
    first = frame_times(currents)[0][0]
    if track.time[-1] < first - DAY:
        raise InvalidInput(
            "bad_depart",
            f"The currents begin at {describe(first)}, over a day after the last fix ({describe(track.time[-1])}). "
            "Give currents that cover the fix, or newer logs.",
        )


def _forecast_age(currents: Field, now: np.datetime64) -> float | None:
    """Observed frames have no spread."""
    if currents.u_std is None:
        return None
    times, span = frame_times(currents)
    first = next((time for time, spread in zip(times, currents.u_std, strict=True) if (spread > 0).any()), None)
    return None if first is None else max(0.0, round(float((now - first + span // 2) / HOUR), 2))


def _doubts(mission: Mission, learned: Learned, fix_age: float) -> list[str]:
    doubts = []
    if fix_age > _OLD_FIX_HOURS:
        doubts.append(f"The last fix is {fix_age:.0f} h old. The plan starts there, and the glider has moved since.")
    if learned.speed and abs(learned.speed / mission.speed - 1) > _SPEED_TOLERANCE:
        doubts.append(
            f"The mission's speed is {mission.speed:g} m/s, but the glider has made {learned.speed:.2f} m/s. "
            "Leave speed out to plan on that."
        )
    scores = learned.scores
    if scores and scores.dives >= _DIVES_TO_JUDGE and scores.rmse > 1.1 * scores.zero_current_rmse + 0.01:
        doubts.append("The currents have matched the glider's dives worse than no current at all. Try others.")
    return doubts


def _after_the_file(next_file: ChartedRoute, mission: Mission) -> list[str]:
    """The file's own comments say this too."""
    route = next_file.route
    if mission.glider != "slocum" or len(route.waypoints) == 2:
        return []
    then = "loops back to the first" if next_file.ending.loops else "surfaces and drifts"
    when = stamp(route.arrival_earliest or route.arrival)
    return [f"After its last waypoint a Slocum {then}. Send the next file before {when}."]


def _after_a_hold(next_route: Route, stations: list[StationReport]) -> list[str]:
    """No file can end a hold, so the pilot must."""
    for station in stations[:-1]:
        if station.hold_until and not station.passed and station.name == next_route.waypoints[-1].name:
            when = stamp(station.hold_until)
            return [f"This file does not lead on from {station.name}. Send the next one when the hold ends, at {when}."]
    return []


def _warned(route: Route, warnings: tuple[str, ...]) -> Route:
    notes = tuple(dict.fromkeys((*warnings, *route.notes)))
    return replace(route, warnings=(*warnings, *route.warnings), notes=notes)


def _aware(time: np.datetime64) -> datetime:
    moment: datetime = time.astype("datetime64[s]").item()
    return moment.replace(tzinfo=UTC)
