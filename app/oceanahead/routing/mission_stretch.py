"""One stretch of a mission, planned as a route: from the last fix or a held station, to the next hold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.motion.chart import make_chart
from oceanahead.motion.frames import frames_for
from oceanahead.ocean.field import Field
from oceanahead.ocean.route import ChartedRoute
from oceanahead.ocean.times import HOUR, SECOND, describe
from oceanahead.routing.mission_hold import hold
from oceanahead.routing.mission_options import Mission, Station
from oceanahead.routing.mission_progress import RADII_HELD
from oceanahead.routing.mission_route import with_wider_range
from oceanahead.routing.options import MOST_WAYPOINTS, GliderOptions, RouteOptions, Stop
from oceanahead.routing.planner import plan

_RISK_HOURS = 48
_WAYPOINTS_IN_STAGE = 6
_MORE_FOR_A_WINDING_STAGE = 30
_HOURS_WORTH_A_HOLD, _HAZARD_WORTH_A_HOLD = 2.0, 0.02


@dataclass(frozen=True)
class StretchPlanner:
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
        most = min(MOST_WAYPOINTS, most + _MORE_FOR_A_WINDING_STAGE)
        return self._plan(options.model_copy(update={"max_waypoints": most}), depart)

    def straight_if_as_good(self, stretch: ChartedRoute, station: Station) -> ChartedRoute:
        """A Slocum stays at a waypoint only if that is the only one in its list."""
        route = stretch.route
        if self.mission.glider != "slocum" or len(route.waypoints) == 2 or route.direct_hours is None:
            return stretch
        start, depart = route.waypoints[0], as_datetime64(route.waypoints[0].time)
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

    def part_for_the_file(self, stretch: ChartedRoute) -> ChartedRoute:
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
        depart = as_datetime64(route.waypoints[0].time)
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
            charted = plan(self._from(depart), options, _RISK_HOURS, from_fix=True)
        except InvalidInput as error:
            if error.code != "off_grid":
                raise
            detail = error.detail.replace("The start (", "The last fix (")
            raise InvalidInput(error.code, f"{detail} Give currents for a larger area.") from None
        return replace(charted, route=with_wider_range(charted.route))

    def _from(self, depart: np.datetime64) -> Field:
        """After the currents end, what a route holds stands for them: of tides, the last day's mean."""
        if depart < self.end:
            return self.field
        assert self.field.time is not None
        at_the_end = self.mission.model_copy(update={"depart": self.field.time[-1].item()})
        held = frames_for(self.field, at_the_end).field.frames(slice(-1, None))
        return replace(held, time=np.array([depart]), frame_span=0 * HOUR)

    def _options(self, stops: list[Stop], depart: np.datetime64, **more: object) -> RouteOptions:
        shared = {name: getattr(self.mission, name) for name in GliderOptions.model_fields}
        escape = next((each.stop for each in self.mission.stations if each.name == self.mission.escape), None)
        return RouteOptions.model_validate(
            shared | {"waypoints": stops, "depart": str(depart), "escape": escape} | more
        )


def as_datetime64(moment: datetime) -> np.datetime64:
    return np.datetime64(moment.replace(tzinfo=None), "s")
