"""A mission and a glider's surfacings, to the way on from its last fix.

Nothing is remembered between surfacings. The stations that are left are planned in stretches, each ending where the
glider is to hold, since no file can make it wait. The file gets the beginning of the first stretch.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.motion.chart import make_chart
from oceanahead.motion.frames import frames_for
from oceanahead.ocean.field import Field
from oceanahead.ocean.job import checkpoint
from oceanahead.ocean.mission import StationReport
from oceanahead.ocean.route import ChartedRoute, Waypoint
from oceanahead.ocean.times import HOUR, SECOND, describe
from oceanahead.ocean.track import Track, offset
from oceanahead.routing.mission_hold import hold
from oceanahead.routing.mission_options import Mission, Station
from oceanahead.routing.mission_progress import RADII_HELD, progress_of
from oceanahead.routing.mission_route import with_wider_range
from oceanahead.routing.options import MOST_WAYPOINTS, GliderOptions, RouteOptions, Stop
from oceanahead.routing.planner import plan

RISK_HOURS = 48
_WAYPOINTS_IN_STAGE = 6
_FOR_A_WINDING_STAGE = 30
_HOURS_WORTH_A_HOLD, _HAZARD_WORTH_A_HOLD = 2.0, 0.02
_NO_WAY = ("unreachable", "too_few_waypoints")


class WayOn(NamedTuple):
    stretches: list[ChartedRoute]
    next_file: ChartedRoute
    stations: list[StationReport]
    warnings: list[str]


def plan_way_on(field: Field, mission: Mission, track: Track, now: np.datetime64, end: np.datetime64) -> WayOn:
    """`field` is averaged over the dive, and `mission` has the speed and the sea's error that are to be used."""
    stations = [station for station in mission.stations if not station.passed]
    way = _way_through(stations, _Planner(field, mission, end), track, now)
    reports = iter(way.stations)
    return way._replace(
        stations=[_report(each, None, passed=True) if each.passed else next(reports) for each in mission.stations]
    )


def _way_through(stations: list[Station], planner: "_Planner", track: Track, now: np.datetime64) -> WayOn:
    progress = progress_of(stations, planner.mission, track, now)
    reports, warnings = [_report(*done, passed=True) for done in progress.passed], list(progress.warnings)
    here, depart = Stop(lat=track.last_fix[0], lon=track.last_fix[1]), track.time[-1]
    if len(reports) == len(stations):
        last = (stations or planner.mission.stations)[-1]
        warnings.append(f"Every station is passed. The file keeps the glider at the last, {last.name}.")
        holding = planner.straight_if_as_good(planner.stretch(here, [last], depart), last)
        return WayOn([holding], planner.first_part(holding), reports, warnings)

    next_station, *later = stations[len(reports) :]
    left = [next_station, *takewhile(planner.covers, later)]
    if off_grid := later[len(left) - 1 :]:
        warnings.append(
            f"{off_grid[0].name} ({off_grid[0].lat:g}, {off_grid[0].lon:g}) is off the grid, so the plan ends at "
            f"{left[-1].name}. Check its position, or give currents for a larger area before the glider is there."
        )

    stretches: list[ChartedRoute] = []
    is_one_by_one = False
    while left:
        checkpoint()
        up_to_a_hold = next((count for count, each in enumerate(left, 1) if each.hold_hours), len(left))
        visited = left[: 1 if is_one_by_one else up_to_a_hold]
        last, is_first = visited[-1], not stretches
        try:
            stretch = planner.stretch(here, visited, depart)
        except InvalidInput as error:
            if error.code not in _NO_WAY or last is next_station:
                raise
            if len(visited) == 1:
                warnings.append(f"No way is found yet to {last.name}, nor planned beyond it. {error.detail}")
                break
            is_one_by_one = True  # A station that is days away must not stop the file for today.
            continue
        if last is next_station and last.hold_hours:
            stretch = planner.straight_if_as_good(stretch, last)
        arrivals = [_time(point.time) for point in _stations_among(stretch.route.waypoints, visited)]
        if is_first and progress.holding_since is not None:
            arrivals[0] = progress.holding_since
        reports += [_report(*pair, passed=False) for pair in zip(visited, arrivals, strict=True)]
        left, here, depart = left[len(visited) :], last.stop, _time(stretch.route.arrival)
        if last.hold_hours:
            until = max(depart, arrivals[-1] + round(3600 * last.hold_hours) * SECOND)
            problem = planner.hold(last, depart, until, stretch.route.waypoint_radius)
            reports[-1], depart = replace(reports[-1], can_hold=problem is None), until
            warnings += filter(None, [problem])
        stretches.append(stretch)
    reports += [_report(station, None, passed=False) for station in stations[len(reports) :]]
    return WayOn(stretches, planner.first_part(stretches[0]), reports, warnings)


@dataclass(frozen=True)
class _Planner:
    field: Field
    mission: Mission
    end: np.datetime64
    """Of the currents."""

    def covers(self, station: Station) -> bool:
        try:
            self.field.grid.cell_at(*station.place)
        except InvalidInput:
            return False
        return True

    def stretch(self, start: Stop, stations: Sequence[Station], depart: np.datetime64) -> ChartedRoute:
        stops = [start, *(station.stop for station in stations)]
        most = min(MOST_WAYPOINTS, 1 + len(stations) * min(_WAYPOINTS_IN_STAGE, self.mission.waypoints_in_file))
        options = self._options(stops, depart, max_waypoints=most)
        try:
            return self._plan(options, depart)
        except InvalidInput as error:
            if error.code != "too_few_waypoints":
                raise
        most = min(MOST_WAYPOINTS, most + _FOR_A_WINDING_STAGE)
        return self._plan(options.model_copy(update={"max_waypoints": most}), depart)

    def straight_if_as_good(self, stretch: ChartedRoute, station: Station) -> ChartedRoute:
        """A Slocum stays at a waypoint only if that is the only one in its list."""
        route = stretch.route
        if self.mission.glider != "slocum" or len(route.waypoints) == 2 or route.direct_hours is None:
            return stretch
        start, depart = route.waypoints[0], _time(route.waypoints[0].time)
        try:
            options = self._options([Stop(lat=start.lat, lon=start.lon), station.stop], depart, max_waypoints=2)
            straight = self._plan(options, depart)
        except InvalidInput:
            return stretch
        is_as_good = (
            straight.route.duration_hours <= route.duration_hours + _HOURS_WORTH_A_HOLD
            and (straight.route.hazard_share or 0) <= (route.hazard_share or 0) + _HAZARD_WORTH_A_HOLD
            and straight.route.file_refusal is None
        )
        return straight if is_as_good else stretch

    def first_part(self, stretch: ChartedRoute) -> ChartedRoute:
        """As many waypoints as the glider holds, flown again so that the file's end and its risk are their own."""
        route, most = stretch.route, self.mission.waypoints_in_file
        if len(route.waypoints) - 1 <= most or route.wait_hours:
            return stretch
        names = {station.name for station in self.mission.stations}
        stops = [
            Stop(lat=point.lat, lon=point.lon, name=point.name if point.name in names else None)
            for point in route.waypoints[: most + 1]
        ]
        if stops[-1].name is None:  # It must not be taken for the goal.
            stops[-1] = stops[-1].model_copy(update={"name": route.waypoints[most].name})
        depart = _time(route.waypoints[0].time)
        return self._plan(self._options(stops, depart, as_given=True, radius=route.waypoint_radius), depart)

    def hold(self, station: Station, since: np.datetime64, until: np.datetime64, radius: float) -> str | None:
        """Why the glider cannot stay at the station in that time, if it cannot."""
        options = self._options([station.stop] * 2, since, sea_error=0)
        chart = make_chart(frames_for(self._from(since), options), options, {station.name: station.place})
        metres, meets_hazard = hold(chart.sea, tuple(chart.places[0]), options.speed, (until - since) / SECOND)
        if metres <= RADII_HELD * radius and not meets_hazard:
            return None
        hazard = ", and onto land, shallows or a keep-out area" if meets_hazard else ""
        return (
            f"The current will not let the glider hold {station.name} until {describe(until.astype('datetime64[m]'))}: "
            f"it is set {metres / 1000:.1f} km off{hazard}."
        )

    def _plan(self, options: RouteOptions, depart: np.datetime64) -> ChartedRoute:
        try:
            charted = plan(self._from(depart), options, RISK_HOURS, from_fix=True)
        except InvalidInput as error:
            if error.code != "off_grid":
                raise
            detail = error.detail.replace("The start (", "The last fix (")
            raise InvalidInput(error.code, f"{detail} Give currents for a larger area.") from None
        return replace(charted, route=with_wider_range(charted.route))

    def _from(self, depart: np.datetime64) -> Field:
        """After the currents end, their last frame stands for them."""
        if depart < self.end:
            return self.field
        return replace(self.field.frames(slice(-1, None)), time=np.array([depart]), frame_span=0 * HOUR)

    def _options(self, stops: list[Stop], depart: np.datetime64, **more: object) -> RouteOptions:
        shared = {name: getattr(self.mission, name) for name in GliderOptions.model_fields}
        escape = next((each.stop for each in self.mission.stations if each.name == self.mission.escape), None)
        return RouteOptions.model_validate(
            shared | {"waypoints": stops, "depart": str(depart), "escape": escape} | more
        )


def _stations_among(waypoints: Sequence[Waypoint], stations: Sequence[Station]) -> Iterator[Waypoint]:
    """In order, since a mission may come back to a station."""
    ahead = iter(waypoints[1:])
    for station in stations:
        yield next(point for point in ahead if point.name == station.name and _is_at(point, station))


def _is_at(point: Waypoint, station: Station) -> bool:
    return bool(abs(offset(point.lat, point.lon, *station.place)) < 1)


def _report(station: Station, arrival: np.datetime64 | None, passed: bool) -> StationReport:
    time = None if arrival is None else arrival.astype("datetime64[s]").item().replace(tzinfo=UTC)
    return StationReport(
        name=station.name,
        lat=station.lat,
        lon=station.lon,
        passed=passed,
        arrival=time,
        hold_until=time + timedelta(hours=station.hold_hours) if time and station.hold_hours else None,
    )


def _time(moment: datetime) -> np.datetime64:
    return np.datetime64(moment.replace(tzinfo=None), "s")
