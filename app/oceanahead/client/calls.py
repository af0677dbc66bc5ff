"""The client's calls: the arguments and results of the Python API, from a running service."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import cached_property
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self, TypeVar

import msgspec
import numpy as np

from oceanahead.client.parts import (
    NO_CASTS,
    Parts,
    arrays_part,
    body_of,
    cast_parts,
    currents_part,
    grid_part,
    surfacings_part,
    wind_part,
)
from oceanahead.client.signatures import like, like_on_site
from oceanahead.client.transport import Transport
from oceanahead.forecast.sound.section import track_box
from oceanahead.ocean.axes import Box
from oceanahead.ocean.casts import every_cast
from oceanahead.ocean.comparison import Comparison
from oceanahead.ocean.mission import MissionRoute
from oceanahead.ocean.options import options_among, parse_options
from oceanahead.ocean.outlook import Drift, Reach
from oceanahead.ocean.route import Route
from oceanahead.ocean.times import SECOND
from oceanahead.operations.compare import CompareOptions, Forecasts, compare, read_forecasts
from oceanahead.operations.current import CurrentOptions, forecast_current, unpacked
from oceanahead.operations.drift import DriftOptions, drift
from oceanahead.operations.mission import MissionFile, mission_request, plan_mission, read_mission
from oceanahead.operations.outlook import Start, outlook_inputs
from oceanahead.operations.planning import PlanInputs
from oceanahead.operations.planning_json import write_json_request
from oceanahead.operations.reach import ReachOptions, reach
from oceanahead.operations.route import Waypoints, plan_route, python_request, read_route_inputs
from oceanahead.operations.section import SectionOptions, forecast_section, read_water, track_of
from oceanahead.operations.ssp import SspOptions, bottom_of, forecast_ssp, read_bathymetry, read_casts_if_any
from oceanahead.read.answers import current_answer, ssp_answer
from oceanahead.read.gliders import Logs, read_surfacings
from oceanahead.read.inputs import Data, read_currents, read_profiles, read_wind_beside_currents
from oceanahead.read.options import ReadOptions
from oceanahead.sites.options import PushOptions, SiteCurrentOptions, SiteSspOptions, check_site_name, interval_of_means
from oceanahead.write.formats import JSON, SAFETENSORS
from oceanahead.write.profiles.arrays import name_profiles

if TYPE_CHECKING:
    from xarray import Dataset


Planned = TypeVar("Planned", Route, MissionRoute, Drift, Reach)


class Client:
    """Files and Datasets are read here, and only their arrays travel."""

    def __init__(self, url: str, api_key: str | None = None, *, timeout: float = 120.0, retries: int = 3) -> None:
        self._transport = Transport(url, api_key, timeout, retries)
        self._request = self._transport.request

    @like(forecast_current)
    def forecast_current(
        self,
        dataset: "Data | None" = None,
        *,
        wind: "Data | None" = None,
        surfacings: "Logs | None" = None,
        **options: Any,
    ) -> "Dataset":
        from oceanahead.write.currents.dataset import to_dataset

        asked = parse_options(CurrentOptions, options)
        currents, wind, surfacings = unpacked(dataset, asked, wind, surfacings)
        parts: Parts = []
        notes: tuple[str, ...] = ()
        if currents is not None:
            # The mean over depth is all that travels, unless the model was trained on these very levels.
            has_own_levels = any(model["name"] == asked.model and model["place"] for model in self._current_models)
            dive_depth = None if has_own_levels else asked.depth_average
            now = np.datetime64(asked.now or "now", "s")
            field = read_currents(currents, asked, self._longest_window, now=now, dive_depth=dive_depth)
            asked = asked.model_copy(update={"depth_average": None}) if dive_depth else asked
            parts, notes = [currents_part("currents", field)], field.notes
        if wind is not None:
            parts.append(wind_part(read_wind_beside_currents(wind)))
        if surfacings is not None:
            parts.append(surfacings_part(read_surfacings(surfacings)))
        return to_dataset(current_answer(self._exchange("/predict/current", asked, parts)).noted(before=notes))

    @like(forecast_ssp)
    def forecast_ssp(
        self, dataset: "Data | None" = None, *, bathymetry: "Data | None" = None, **options: Any
    ) -> "Dataset":
        from oceanahead.write.profiles.dataset import to_dataset

        asked = parse_options(SspOptions, options)
        profiles = read_casts_if_any(dataset, asked)
        asked = asked.model_copy(update={"bottom_depth": bottom_of(profiles, asked, bathymetry)})
        if profiles is None:
            parts, notes = [NO_CASTS], tuple[str, ...]()
        elif asked.position or asked.beam or (asked.at and min(asked.at) <= profiles.time[-1]):
            parts, notes = cast_parts(every_cast(profiles)), profiles.notes  # Each cast counts where it was taken.
        else:
            parts, notes = [arrays_part("casts", name_profiles(profiles))], profiles.notes
        place = {"position": "{},{}".format(*asked.position)} if asked.position else {}
        forecast = ssp_answer(self._exchange("/predict/ssp", asked, parts, **place))
        return to_dataset(replace(forecast, notes=tuple(dict.fromkeys((*notes, *forecast.notes)))))

    @like(forecast_section)
    def forecast_section(
        self, dataset: "Data | None", waypoints: Any, *, bathymetry: "Data | None" = None, **options: Any
    ) -> "Dataset":
        import xarray as xr

        asked = parse_options(SectionOptions, options | {"waypoints": track_of(waypoints)})
        water, notes = read_water(dataset, asked)
        sent = asked.model_dump_json(exclude_defaults=True, exclude=set(ReadOptions.model_fields))
        parts: Parts = [("options", ("options.json", sent.encode()))]
        if isinstance(water, list):
            parts += cast_parts(water)
        else:
            parts.append(grid_part("files", water, "sound_speed", {"units": "m s-1"}))
        if bathymetry is not None:
            chart = read_bathymetry(bathymetry, track_box([stop.place for stop in asked.waypoints]))
            described = {"standard_name": "sea_floor_depth_below_sea_surface", "units": "m"}
            parts.append(grid_part("bathymetry", chart, "seabed", described))
        answer = self._request("POST", "/predict/section", params={"format": "netcdf"}, files=parts)
        section = xr.load_dataset(answer.content, engine="netcdf4")
        return section.assign_attrs(notes="\n".join(dict.fromkeys([*notes, *section.notes.splitlines()])))

    @like(plan_route)
    def plan_route(self, dataset: Data, waypoints: Waypoints, **options: Any) -> Route:
        return self._plan("/plan/route", read_route_inputs(python_request(dataset, waypoints, **options)), Route)

    @like_on_site(plan_route)
    def plan_site_route(self, site: str, waypoints: Waypoints, **options: Any) -> Route:
        """As `plan_route`, on a site's latest forecast."""
        return self._plan("/plan/route", read_route_inputs(python_request(None, waypoints, **options)), Route, site)

    @like(plan_mission)
    def plan_mission(self, dataset: Data, mission: MissionFile, surfacings: Logs, **options: Any) -> MissionRoute:
        inputs = read_mission(mission_request(dataset, mission, surfacings, **options))
        return self._plan("/plan/mission", inputs, MissionRoute)

    @like(drift)
    def drift(self, dataset: Data, start: Start | None = None, **options: Any) -> Drift:
        return self._plan("/plan/drift", outlook_inputs(DriftOptions, dataset, start=start, **options), Drift)

    @like(reach)
    def reach(self, dataset: Data, start: Start | None = None, **options: Any) -> Reach:
        return self._plan("/plan/reach", outlook_inputs(ReachOptions, dataset, start=start, **options), Reach)

    @like(compare)
    def compare(self, forecasts: Forecasts, surfacings: Logs, **options: Any) -> Comparison:
        asked, track = parse_options(CompareOptions, options), read_surfacings(surfacings)
        parts = [surfacings_part(track), *(currents_part(*named) for named in read_forecasts(forecasts, asked))]
        params = {"each_file": True, "dive_depth": asked.dive_depth}
        response = self._request("POST", "/plan/compare", params=params, files=parts)
        comparison = msgspec.json.decode(response.content, type=Comparison)
        return replace(comparison, notes=track.notes + comparison.notes)

    def push_currents(
        self,
        site: str,
        dataset: Data,
        *,
        interval: str | None = None,
        now: str | date | None = None,
        units: str | None = None,
        variables: Mapping[str, str] | str | None = None,
        position: tuple[float, float] | str | None = None,
        box: Box | str | None = None,
        max_depth: float | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        date_order: str | None = None,
    ) -> dict[str, Any]:
        """Add currents to a site, creating it. `interval` is the time between frames, such as "1h".

        Frames later than `now`, which is the clock by default, are kept as a provider's forecast.
        The other keywords say how to read `dataset`, as for `forecast_current`.
        """
        asked = options_among(PushOptions, locals())
        field = read_currents(dataset, asked)
        if interval is None and field.time is not None and field.frame_span:
            interval = f"{interval_of_means(field.time, field.frame_span) // SECOND}s"
        params = asked.model_dump(mode="json", include={"now"}, exclude_none=True)
        params |= {"interval": interval} if interval else {}
        return self._push(_site_path(site, "/currents"), [currents_part("currents", field)], params, field.notes)

    def push_casts(
        self,
        site: str,
        dataset: Data,
        *,
        units: str | None = None,
        variables: Mapping[str, str] | str | None = None,
        position: tuple[float, float] | str | None = None,
        box: Box | str | None = None,
        max_depth: float | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        date_order: str | None = None,
        cast_time: str | date | None = None,
        prefer_measured: bool = False,
    ) -> dict[str, Any]:
        """Add casts to a site, creating it. The keywords say how to read `dataset`, as for `forecast_ssp`."""
        profiles = read_profiles(dataset, options_among(ReadOptions, locals()))
        return self._push(_site_path(site, "/casts"), cast_parts(every_cast(profiles)), {}, profiles.notes)

    def site_current(
        self,
        site: str,
        *,
        steps: int = 1,
        every: str | None = None,
        now: str | date | None = None,
        depth_average: float | None = None,
        lat: float | None = None,
        lon: float | None = None,
        model: str | None = None,
        box: Box | str | None = None,
        max_depth: float | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
    ) -> "Dataset":
        """A site's latest forecast, as `forecast_current` gives it. `lat` with `lon` asks for one point."""
        asked = options_among(SiteCurrentOptions, locals())
        from oceanahead.write.currents.dataset import to_dataset

        return to_dataset(current_answer(self._fetch(_site_path(site, "/current"), asked)))

    @like_on_site(forecast_ssp)
    def site_ssp(self, site: str, **options: Any) -> "Dataset":
        """A site's latest forecast, as `forecast_ssp` gives it."""
        from oceanahead.write.profiles.dataset import to_dataset

        return to_dataset(ssp_answer(self._fetch(_site_path(site, "/ssp"), parse_options(SiteSspOptions, options))))

    def site_skill(self, site: str, days: int | None = None) -> list[dict[str, Any]]:
        """A site's scoreboard: over all time, or over its last `days` of observations."""
        params = {} if days is None else {"days": days}
        return list(self._request("GET", _site_path(site, "/skill"), params=params).json()["scores"])

    def site(self, site: str) -> dict[str, Any]:
        """What a site holds, and how old that is."""
        return dict(self._request("GET", _site_path(site)).json())

    def sites(self) -> list[dict[str, Any]]:
        return list(self._request("GET", "/sites").json()["sites"])

    def delete_site(self, site: str) -> None:
        """Remove a site for good. It is never sent twice: someone may have pushed to that name meanwhile."""
        self._request("DELETE", _site_path(site), repeatable=False)

    def models(self) -> list[dict[str, Any]]:
        """The manifest of each model that the service has."""
        return list(self._request("GET", "/models").json()["models"])

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.close()

    @cached_property
    def _current_models(self) -> list[dict[str, Any]]:
        return [model for model in self.models() if model["task"] == "current"]

    @property
    def _longest_window(self) -> int:
        """No model reads more days than this, so no more are loaded or sent."""
        return int(max(model["window"] for model in self._current_models))

    def _plan(self, path: str, inputs: PlanInputs[Any], kind: type[Planned], site: str | None = None) -> Planned:
        """The notes on what was read here come first."""
        response = self._request("POST", path, content=write_json_request(inputs, site), headers={"Content-Type": JSON})
        answer: Planned = msgspec.json.decode(response.content, type=kind)
        read: list[str] = [note for data in (inputs.currents, inputs.track) if data for note in data.notes]
        return replace(answer, notes=tuple(dict.fromkeys([*read, *answer.notes])))

    def _push(self, path: str, parts: Parts, params: dict[str, str], notes: tuple[str, ...]) -> dict[str, Any]:
        receipt = self._request("POST", path, params=params, **body_of(parts)).json()
        return dict(receipt, notes=[*notes, *receipt["notes"]])

    def _fetch(self, path: str, options: ReadOptions) -> bytes:
        """A site's forecast as safetensors. The service holds the data, so every option travels."""
        params = options.model_dump(mode="json", exclude_defaults=True)
        for name in params.keys() & {"box", "position"}:
            params[name] = ",".join(map(str, getattr(options, name)))
        return self._request("GET", path, params=params, headers={"Accept": SAFETENSORS}).content

    def _exchange(self, path: str, options: ReadOptions, parts: Parts, **more: str) -> bytes:
        """Arrays out and back, as safetensors. The reading options have done their work already."""
        params = options.model_dump(mode="json", exclude_defaults=True, exclude=set(ReadOptions.model_fields))
        return self._request("POST", path, params=params | more | {"format": "safetensors"}, **body_of(parts)).content


def _site_path(site: str, rest: str = "") -> str:
    return f"/sites/{check_site_name(site)}{rest}"
