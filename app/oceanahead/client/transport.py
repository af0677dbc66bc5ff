"""Requests to a service, tried again after passing faults, with its refusals raised as errors."""

from typing import Any

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception, retry_if_result, stop_after_attempt, wait_exponential

from oceanahead.errors import OceanAheadError, Unavailable

_ERROR_OF_STATUS = {error.status: error for error in OceanAheadError.__subclasses__() if error.status != 500}
_PASSING_STATUSES = {502, 503, 504}
_LONGEST_WAIT = 30.0


class Transport:
    def __init__(self, url: str, api_key: str | None, timeout: float, retries: int) -> None:
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._http = httpx.Client(base_url=url, headers=headers, timeout=timeout)
        self._retries = retries

    def request(self, method: str, path: str, *, repeatable: bool = True, **request: Any) -> httpx.Response:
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

    def close(self) -> None:
        self._http.close()


def _is_passing_fault(error: BaseException) -> bool:
    # After a read timeout the service is still at work on the request; more would only add load.
    is_lasting = isinstance(error, httpx.ReadTimeout | httpx.UnsupportedProtocol)
    return isinstance(error, httpx.TransportError) and not is_lasting


def _pause(state: RetryCallState) -> float:
    """Twice as long each time, or what the service asks for if that is longer."""
    asked = state.outcome.result().headers.get("Retry-After", "") if state.outcome and not state.outcome.failed else ""
    return min(max(wait_exponential(0.25)(state), int(asked) if asked.isdecimal() else 0), _LONGEST_WAIT)


def _error_from(response: httpx.Response) -> OceanAheadError:
    kind = _ERROR_OF_STATUS.get(response.status_code, OceanAheadError)
    if response.headers.get("Content-Type") != "application/problem+json":
        return kind("http_error", f"The service answered {response.status_code} {response.reason_phrase}.")
    problem = response.json()
    return kind(problem["code"], problem["detail"])
