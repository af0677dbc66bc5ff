"""Forecasts of ocean currents and sound speed profiles, and glider routes through them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from oceanahead.errors import OceanAheadError as OceanAheadError

if TYPE_CHECKING:
    from oceanahead.client import Client as Client
    from oceanahead.operations.current import forecast_current as forecast_current
    from oceanahead.operations.evaluate import evaluate as evaluate
    from oceanahead.operations.route import plan_route as plan_route
    from oceanahead.operations.ssp import forecast_ssp as forecast_ssp

_MODULE_OF = {
    "Client": "client",
    "evaluate": "operations.evaluate",
    "forecast_current": "operations.current",
    "forecast_ssp": "operations.ssp",
    "plan_route": "operations.route",
}
__all__ = ["OceanAheadError", *_MODULE_OF]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that the command line starts without NumPy."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"oceanahead.{_MODULE_OF[name]}"), name)
