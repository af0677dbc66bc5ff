"""Planning a route. Numba loads when the first is planned."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oceanahead.errors import InvalidInput
from oceanahead.ocean.route import ChartedRoute, Route
from oceanahead.operations.planning import PlanInputs, PlanRequest, currents_to_fly, read_inputs
from oceanahead.read.gliders import Logs
from oceanahead.read.inputs import Data
from oceanahead.read.routes import read_glider_file
from oceanahead.read.source import Source
from oceanahead.routing.options import RouteOptions

if TYPE_CHECKING:
    from xarray import Dataset

Waypoint = Sequence[float] | Mapping[str, float | str] | str
Waypoints = Sequence[Waypoint]


def plan_route(
    dataset: Data,
    waypoints: Waypoints,
    *,
    speed: float | None = None,
    depart: datetime | str | None = None,
    now: datetime | str | None = None,
    dive_depth: float | None = None,
    max_waypoints: int | None = None,
    keep_out: Mapping[str, Any] | str | PathLike[str] | None = None,
    clearance: float | None = None,
    radius: float | None = None,
    bathymetry: "Dataset | str | PathLike[str] | None" = None,
    min_depth: float | None = None,
    sea_error: float | None = None,
    max_risk: float | None = None,
    loop: bool | None = None,
    escape: Waypoint | None = None,
    as_given: bool | None = None,
    fly: str | PathLike[str] | None = None,
    next: str | None = None,
    surfacings: "Logs | None" = None,
    wind: "Data | None" = None,
    units: str | None = None,
    variables: Mapping[str, str] | str | None = None,
    position: Sequence[float] | str | None = None,
    box: Sequence[float] | str | None = None,
    max_depth: float | None = None,
    since: datetime | str | None = None,
    until: datetime | str | None = None,
    date_order: str | None = None,
) -> Route:
    """The quickest safe route found through the currents in `dataset`: an xarray Dataset, a path or several.

    Args:
        waypoints: The start, any stops and the goal. Each is `(lat, lon)`, `{"lat", "lon", "name"}`, or text such
            as `"33 03.0 N 134 09.0 E"` or `"A1=33.05,134.15"`.
        speed: Through the water, in m/s. By default, what the surfacings measured, else 0.3.
        depart: When the glider leaves. By default now, if the currents cover it.
        now: The present, in place of the clock's.
        dive_depth: The current is averaged down to here, in metres; 1,000 by default.
        max_waypoints: Counting the start and the goal; 7 by default.
        keep_out: GeoJSON polygons to avoid, or their file.
        clearance: Metres kept from land, shallows and keep-out areas; up to 1,000 by default.
        radius: Metres from a waypoint at which the glider turns; up to 1,000 by default.
        bathymetry: A GEBCO or ETOPO file or Dataset, or `"none"`. By default the currents' own seabed, else the
            bundled relief.
        min_depth: Shallower water is avoided. By default a twentieth of the dive depth, and 10 m at least.
        sea_error: Standard deviation of the real sea about the currents, in m/s; 0 trusts them.
        max_risk: The greatest `failure_share` that still gets a glider file. By default 0.5, with a `hazard_share`
            of 0.1 at most.
        loop: Whether a Slocum starts its list again after the goal. By default it does where that is safe.
        escape: A Seaglider's escape target: a position, or the name of one of `waypoints`.
        as_given: Fly `waypoints`, and search for no others.
        fly: A `goto_l10.ma` or `targets` file to fly as given. `waypoints` is then the start alone.
        next: With `fly`, the name of the waypoint that the glider is heading for.
        surfacings: The glider's logs, which correct the currents.
        wind: 10 m wind. The currents are then followed by ten days of their forecast under it.
        units, variables, position, box, max_depth, since, until, date_order: As for `forecast_current`.
    """
    return chart_route(read_route_inputs(python_request(**locals()))).route


def python_request(dataset: "Data | None", waypoints: Waypoints, **options: Any) -> PlanRequest:
    """The arguments of `plan_route`. Only here is text taken as the name of a file: a request's never is."""
    surfacings, wind = options.pop("surfacings", None), options.pop("wind", None)
    for name in ("keep_out", "bathymetry", "fly"):
        if isinstance(text := options.get(name), str) and text.lower() != "none":
            options[name] = Path(text)
    return PlanRequest(dataset, options | {"waypoints": waypoints}, surfacings, wind=wind)


def read_route_inputs(request: PlanRequest) -> PlanInputs[RouteOptions]:
    """With `fly`, the glider's file gives the waypoints after the start, and the radius."""
    given = {name: value for name, value in request.options.items() if value is not None}
    file, next_name = given.pop("fly", None), given.pop("next", None)
    if file is None and next_name is None:
        return read_inputs(RouteOptions, replace(request, options=given))
    if not isinstance(file, PathLike | Source):
        raise InvalidInput(
            "bad_option", "fly must be a glider's file, and next needs one. Over HTTP it is a multipart part."
        )
    if not isinstance(start := given.get("waypoints"), Sequence) or len(start) != 1:
        raise InvalidInput("bad_option", "With fly, give the start alone: the file has the other waypoints.")
    source = file if isinstance(file, Source) else Source.at(Path(file))
    filed = read_glider_file(source, None if next_name is None else str(next_name))
    from_file = {"waypoints": [*start, *filed.waypoints], "as_given": True}
    options = {"radius": filed.radius, "loop": filed.loops} | given | from_file
    inputs = read_inputs(RouteOptions, replace(request, options=options))
    return replace(inputs, currents=inputs.currents and inputs.currents.noted(*filed.notes))


def chart_route(inputs: PlanInputs[RouteOptions]) -> ChartedRoute:
    from oceanahead.routing.planner import plan

    return plan(*currents_to_fly(inputs))
