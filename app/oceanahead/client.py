"""The Python API over HTTP: the same arguments and results, from a running service."""

from dataclasses import replace
from functools import cached_property
from itertools import groupby
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception, retry_if_result, stop_after_attempt, wait_exponential

from oceanahead.errors import OceanAheadError, Unavailable
from oceanahead.ocean.casts import stack, unstack
from oceanahead.ocean.options import parse_options
from oceanahead.ocean.route import Route
from oceanahead.ocean.times import SECOND
from oceanahead.operations.current import CurrentOptions
from oceanahead.operations.planning import write_json_request
from oceanahead.operations.route import Waypoints, python_request, read_route_inputs
from oceanahead.operations.ssp import SspOptions
from oceanahead.read.answers import current_answer, ssp_answer
from oceanahead.read.inputs import Data, read_currents, read_profiles
from oceanahead.read.options import ReadOptions
from oceanahead.sites.options import PushOptions, SiteCurrentOptions, SiteSspOptions, check_site_name, interval_of_means
from oceanahead.write import safetensors
from oceanahead.write.arrays import name_currents
from oceanahead.write.formats import JSON, SAFETENSORS
from oceanahead.write.profiles.arrays import name_profiles
from oceanahead.write.routes.json import read_route

if TYPE_CHECKING:
    from xarray import Dataset

_ERROR_OF_STATUS = {error.status: error for error in OceanAheadError.__subclasses__() if error.status != 500}
_PASSING_STATUSES = {502, 503, 504}
_LONGEST_WAIT = 30.0


class Client:
    """Files and Datasets are read here, and only their arrays travel."""

    def __init__(self, url: str, api_key: str | None = None, *, timeout: float = 120.0, retries: int = 3) -> None:
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._http = httpx.Client(base_url=url, headers=headers, timeout=timeout)
        self._retries = retries

    def forecast_current(self, dataset: Data, **options: Any) -> "Dataset":
        """As `oceanahead.forecast_current`."""
        from oceanahead.write.currents.dataset import to_dataset

        asked = parse_options(CurrentOptions, options)
        field = read_currents(dataset, asked, self._longest_window)
        forecast = current_answer(self._exchange("/predict/current", asked, name_currents(field)))
        return to_dataset(forecast.noted(before=field.notes))

    def forecast_ssp(self, dataset: Data, **options: Any) -> "Dataset":
        """As `oceanahead.forecast_ssp`."""
        from oceanahead.write.profiles.dataset import to_dataset

        asked = parse_options(SspOptions, options)
        profiles = read_profiles(dataset, asked)
        forecast = ssp_answer(self._exchange("/predict/ssp", asked, name_profiles(profiles)))
        return to_dataset(replace(forecast, notes=profiles.notes + forecast.notes))

    def plan_route(self, dataset: Data, waypoints: Waypoints, **options: Any) -> Route:
        """As `oceanahead.plan_route`."""
        inputs = read_route_inputs(python_request(dataset, waypoints, **options))
        route = self._plan(write_json_request(inputs))
        return replace(route, notes=inputs.currents.notes + route.notes) if inputs.currents else route

    def plan_site_route(self, site: str, waypoints: Waypoints, **options: Any) -> Route:
        """As `plan_route`, on a site's latest forecast."""
        return self._plan(write_json_request(read_route_inputs(python_request(None, waypoints, **options)), site))

    def push_currents(self, site: str, dataset: Data, **options: Any) -> dict[str, Any]:
        """Add observed currents to a site, creating it. Options are `interval` and the reading options."""
        asked = parse_options(PushOptions, options)
        field = read_currents(dataset, asked)
        interval = asked.interval
        if interval is None and field.time is not None and field.frame_span:
            interval = f"{interval_of_means(field.time, field.frame_span) // SECOND}s"
        body = safetensors.encode(name_currents(field))
        params = {"interval": interval} if interval else {}
        path = _site_path(site, "/currents")
        return self._push(path, field.notes, params=params, content=body, headers={"Content-Type": SAFETENSORS})

    def push_casts(self, site: str, dataset: Data, **options: Any) -> dict[str, Any]:
        """Add casts to a site, creating it. Options are the reading options."""
        profiles = read_profiles(dataset, parse_options(ReadOptions, options))
        # One part for each run of casts that share depths and position, so that each is kept as measured.
        runs = groupby(unstack(profiles), lambda cast: (cast.depth.tobytes(), cast.lat, cast.lon))
        parts = [("files", ("casts.safetensors", safetensors.encode(name_profiles(stack([*run]))))) for _, run in runs]
        return self._push(_site_path(site, "/casts"), profiles.notes, files=parts)

    def site_current(self, site: str, **options: Any) -> "Dataset":
        """A site's latest forecast. Options are those of `forecast_current`, and `lat` with `lon` for one point."""
        from oceanahead.write.currents.dataset import to_dataset

        asked = parse_options(SiteCurrentOptions, options)
        return to_dataset(current_answer(self._fetch(_site_path(site, "/current"), asked)))

    def site_ssp(self, site: str, **options: Any) -> "Dataset":
        """A site's latest forecast. Options are those of `forecast_ssp`."""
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
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.close()

    @cached_property
    def _longest_window(self) -> int:
        """No model reads more days than this, so no more are loaded or sent."""
        return int(max(model["window"] for model in self.models() if model["task"] == "current"))

    def _plan(self, body: bytes) -> Route:
        return read_route(self._request("POST", "/plan/route", content=body, headers={"Content-Type": JSON}).content)

    def _push(self, path: str, notes: tuple[str, ...], **request: Any) -> dict[str, Any]:
        receipt = self._request("POST", path, **request).json()
        return dict(receipt, notes=[*notes, *receipt["notes"]])

    def _fetch(self, path: str, options: ReadOptions) -> bytes:
        """A site's forecast as safetensors. The service holds the data, so every option travels."""
        params = options.model_dump(mode="json", exclude_defaults=True)
        if options.box:
            params["box"] = ",".join(map(str, options.box))
        return self._request("GET", path, params=params, headers={"Accept": SAFETENSORS}).content

    def _exchange(self, path: str, options: ReadOptions, named: dict[str, Any]) -> bytes:
        """Arrays out and back, as safetensors. The reading options have done their work already."""
        params = options.model_dump(mode="json", exclude_defaults=True, exclude=set(ReadOptions.model_fields))
        headers = {"Content-Type": SAFETENSORS, "Accept": SAFETENSORS}
        return self._request("POST", path, params=params, content=safetensors.encode(named), headers=headers).content

    def _request(self, method: str, path: str, *, repeatable: bool = True, **request: Any) -> httpx.Response:
        """Tries again after a passing fault, if sending the request twice does no harm."""
        retrying = Retrying(
            retry=retry_if_exception(_is_passing_fault) | retry_if_result(lambda r: r.status_code in _PASSING_STATUSES),
            stop=stop_after_attempt(1 + self._retries if repeatable else 1),
            wait=_pause,
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        try:
            response = retrying(self._http.request, method, path, **request)
        except httpx.TransportError as error:
            raise Unavailable("no_answer", f"The service does not answer: {error}") from error
        if not response.is_success:
            raise _error_from(response)
        return response


def _is_passing_fault(error: BaseException) -> bool:
    # After a read timeout the service is still at work on the request; more would only add load.
    is_lasting = isinstance(error, httpx.ReadTimeout | httpx.UnsupportedProtocol)
    return isinstance(error, httpx.TransportError) and not is_lasting


def _pause(state: RetryCallState) -> float:
    """Twice as long each time, or what the service asks for if that is longer."""
    asked = state.outcome.result().headers.get("Retry-After", "") if state.outcome and not state.outcome.failed else ""
    return min(max(wait_exponential(0.25)(state), int(asked) if asked.isdecimal() else 0), _LONGEST_WAIT)


def _site_path(site: str, rest: str = "") -> str:
    return f"/sites/{check_site_name(site)}{rest}"


def _error_from(response: httpx.Response) -> OceanAheadError:
    kind = _ERROR_OF_STATUS.get(response.status_code, OceanAheadError)
    if response.headers.get("Content-Type") != "application/problem+json":
        return kind("http_error", f"The service answered {response.status_code} {response.reason_phrase}.")
    problem = response.json()
    return kind(problem["code"], problem["detail"])
