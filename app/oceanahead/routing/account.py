"""A flown plan as a pilot is told it: figures, legs, warnings, and whether a glider may load it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import pairwise
from math import ceil

import numpy as np

from oceanahead.motion.coast import COASTLINE, OFFING
from oceanahead.motion.draws import NO_ERROR
from oceanahead.motion.frames import Frames
from oceanahead.motion.seabed import BUNDLED
from oceanahead.ocean.field import SIMULATED
from oceanahead.ocean.geodesy import toward
from oceanahead.ocean.route import ChartedRoute, Ending, Leg, Refusal, Route, TrackPoint, Waypoint
from oceanahead.ocean.times import HOUR, describe
from oceanahead.ocean.types import Float64Array
from oceanahead.routing.ending import can_loop, escape_place, legs_with_an_escape, strongest_at_goal
from oceanahead.routing.flight import Plan, Role
from oceanahead.routing.risk import Risk
from oceanahead.routing.trip import Trip


@dataclass(frozen=True)
class Account:
    frames: Frames
    trip: Trip
    chosen: Plan
    direct: Plan | None
    risk: Risk | None
    risk_hours: float | None

    def charted(self) -> ChartedRoute:
        return ChartedRoute(self._route(), self.frames.field, self.trip.chart.keep_out, self._ending())

    @cached_property
    def _plan(self) -> Plan:
        return self.trip.simulator.as_filed(self.chosen)

    @cached_property
    def _track(self) -> Float64Array:
        return self.trip.simulator.track(self._plan)

    @cached_property
    def _waypoints(self) -> tuple[Waypoint, ...]:
        marks, times = self._plan.marks, [0.0, *(fix.time for fix in self._plan.fixes[1:])]
        usual = ["START", *(f"WP{number}" for number in range(1, len(marks) - 1)), "GOAL"]
        return tuple(
            Waypoint(*_shown(*mark.place), self._at(time), mark.name or name)
            for mark, time, name in zip(marks, times, usual, strict=True)
        )

    @cached_property
    def _legs(self) -> tuple[Leg, ...]:
        legs = []
        for (start, end), (here, there) in zip(pairwise(self._waypoints), pairwise(self._plan.fixes), strict=True):
            flown = self._track[here.steps : there.steps + 1]
            metres = sum(toward(*a, *b)[0] for a, b in pairwise(flown[:, :2].tolist()))
            least = float(np.fmin.reduce(self.trip.chart.hazards.seabed.along(flown)))
            depth = None if np.isnan(least) else round(least, 1)
            legs.append(
                Leg(start.name, end.name, round((there.time - here.time) / 3600, 4), round(metres / 1000, 2), depth)
            )
        return tuple(legs)

    @cached_property
    def _loops(self) -> bool:
        return self.trip.options.loop is not False and can_loop(self.trip, self._plan)

    @property
    def _hours_beyond(self) -> float:
        hours = self._plan.duration / 3600
        return min(hours, max(0.0, hours - float((self.frames.end - self.frames.depart) / HOUR)))

    def _at(self, seconds: float) -> datetime:
        return datetime.fromisoformat(f"{self.frames.depart}Z") + timedelta(seconds=round(seconds))

    def _route(self) -> Route:
        plan, risk, trip = self._plan, self.risk, self.trip
        arrival_range = risk.arrival_range(plan.duration) if risk else None
        earliest, latest = map(self._at, arrival_range) if arrival_range else (None, None)
        direct = trip.simulator.as_filed(self.direct) if self.direct else None
        refusal, warnings = self._file_refusal(), tuple(self._warnings())
        return Route(
            duration_hours=round(plan.duration / 3600, 4),
            arrival=self._at(plan.duration),
            arrival_earliest=earliest,
            arrival_latest=latest,
            failure_share=round(risk.failure_share, 3) if risk else None,
            hazard_share=round(risk.hazard_share, 3) if risk else None,
            direct_hours=round(direct.duration / 3600, 4) if direct else None,
            hours_beyond_forecast=round(self._hours_beyond, 4),
            wait_hours=plan.wait / 3600,
            distance_km=round(sum(leg.distance_km for leg in self._legs), 2),
            waypoint_radius=trip.simulator.glider.radius,
            clearance=trip.chart.clearance,
            waypoints=self._waypoints,
            legs=self._legs,
            track=tuple(
                TrackPoint(*_shown(lat, lon), self._at(time), round(heading, 1) % 360)
                for lat, lon, time, heading in self._track.tolist()
            ),
            notes=tuple(dict.fromkeys([*self._notes(), *warnings, *([refusal.detail] if refusal else [])])),
            warnings=warnings,
            file_refusal=refusal,
        )

    def _ending(self) -> Ending:
        trip, plan, named = self.trip, self._plan, self.trip.options.escape
        if named is None or (place := escape_place(trip)) is None:
            return Ending(self._loops)
        escape = Waypoint(*_shown(*place), self._at(plan.duration), named.name or "ESCAPE")
        return Ending(self._loops, escape, legs_with_an_escape(trip, plan, self._track, place))

    def _notes(self) -> Iterator[str]:
        chart, risk = self.trip.chart, self.risk
        yield from (*self.frames.field.notes, *chart.notes, *chart.hazards.seabed.notes)
        if chart.error is NO_ERROR:
            yield "sea_error is 0 and the currents have no u_std and v_std, so there is no arrival range."
        elif self.trip.options.sea_error is None:
            error = chart.error.sea_error[chart.hazards.cell_of(self._track[:, 0], self._track[:, 1])].mean()
            yield f"The real sea is taken to differ from these currents by about {error:.2f} m/s (sea_error)."
        if risk and risk.quickest:
            quickest = self.trip.simulator.as_filed(risk.quickest.plan)
            yield (
                f"These waypoints are chosen to arrive more surely. The quickest take {quickest.duration / 3600:.1f} "
                f"h, but fail in {risk.quickest.failure_share:.0%} of the draws."
            )
        yield from self.trip.notes

    def _warnings(self) -> Iterator[str]:
        plan, trip, risk = self._plan, self.trip, self.risk
        if SIMULATED in self.frames.field.notes:
            yield SIMULATED
        yield from (*trip.chart.warnings, *trip.warnings, *self._seabed_warnings())
        if (offshore := trip.chart.hazards.metres_from_coast(self._track)) < 0.95 * OFFING:
            yield f"The route passes {offshore / 1000:.1f} km from {COASTLINE}, which misses islets and rocks."
        if (slipped := plan.fixes[-1].slipped) > trip.chart.clearance:
            yield (
                f"The current is too strong to hold every leg: it sets the glider {slipped / 1000:.1f} km sideways "
                "in all. The track shows where."
            )
        if self._hours_beyond > 0:
            yield f"{self.frames.holding(self._hours_beyond)} How the currents change after that is not in the risk."
        if risk and risk.failure_share:
            yield risk.failures
        elif risk is None and trip.chart.error is not NO_ERROR:
            yield "The flight is too much work to repeat, so its risk and arrival range are not known."
        if (strongest := strongest_at_goal(trip, plan)) > trip.options.speed:
            yield f"After arrival the current at the goal reaches {strongest:.2f} m/s: the glider cannot stay there."
        if trip.options.loop and not self._loops:
            yield "Looping is not safe: the way from the goal back through the list cannot be flown clear of hazards."

    def _seabed_warnings(self) -> Iterator[str]:
        seabed, options = self.trip.chart.hazards.seabed, self.trip.options
        depths = seabed.along(self._track)
        if np.isnan(depths).any() or len(seabed.maps) > 1:
            yield from seabed.notes
        if seabed.maps and np.isnan(depths).any():
            yield "The depth is not known along part of the route: there may be shallows or land."
        leaves_shallows = self._plan.marks[1].role is Role.WAY_OUT and depths[0] < options.shallowest
        if (least := np.fmin.reduce(depths)) < options.dive_depth and not leaves_shallows:
            source = " by the coarse bundled relief" if seabed.maps[0].source == BUNDLED else ""
            yield f"The water shoals to {least:.0f} m{source}, which is less than the dive of {options.dive_depth:g} m."

    def _file_refusal(self) -> Refusal | None:
        options, risk, wait = self.trip.options, self.risk, self._plan.wait
        if self.frames.stale:
            return Refusal(
                "stale_currents",
                f"No glider file is written, as the currents are stale. {self.frames.stale} So this plan leaves at "
                f"{describe(self.frames.depart)}. Plan on a forecast that covers the present, or give depart.",
            )
        if wait:
            until = describe(self.frames.depart + round(wait / 3600) * HOUR)
            return Refusal(
                "too_risky",
                f"Hold at the start for {wait / 3600:g} h, until {until} UTC, and plan again from then. No glider file "
                "is written: it cannot make the glider wait, and leaving sooner is too risky.",
            )
        if risk is None:
            return None
        failing, in_hazards = risk.shares_within(self.risk_hours)
        within = "" if self.risk_hours is None else f" within {self.risk_hours:g} h"
        if round(failing, 3) > options.most_failing:
            cause = f"it fails{within} in {failing:.0%} of the draws, and max_risk is {options.most_failing:g}"
        elif round(in_hazards, 3) > options.most_in_hazards:
            cause = (
                f"it meets a hazard{within} in {in_hazards:.1%} of the draws, and {options.most_in_hazards:.0%} is "
                "the most by default"
            )
        else:
            return None
        enough = ceil(round(100 * failing, 1)) / 100
        return Refusal(
            "too_risky",
            f"No glider file is written, as the plan is too risky: {cause}. {risk.failures} Choose a nearer goal, "
            f"another time or more clearance, or give a max_risk of {enough:g} to accept that.",
        )


def _shown(lat: float, lon: float) -> tuple[float, float]:
    return round(lat, 7), round((round(lon, 7) + 180) % 360 - 180, 7)
