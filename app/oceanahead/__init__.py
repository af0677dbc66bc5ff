"""Forecasts of ocean currents and sound speed profiles, and glider routes through them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from oceanahead.errors import OceanAheadError as OceanAheadError

if TYPE_CHECKING:
    from oceanahead.client import Client as Client
    from oceanahead.operations.compare import compare as compare
    from oceanahead.operations.current import forecast_current as forecast_current
    from oceanahead.operations.drift import drift as drift
    from oceanahead.operations.evaluate import evaluate as evaluate
    from oceanahead.operations.mission import plan_mission as plan_mission
    from oceanahead.operations.reach import reach as reach
    from oceanahead.operations.route import plan_route as plan_route
    from oceanahead.operations.section import forecast_section as forecast_section
    from oceanahead.operations.ssp import forecast_ssp as forecast_ssp

_MODULE_OF = {
    "Client": "client",
    "evaluate": "operations.evaluate",
    "forecast_current": "operations.current",
    "forecast_section": "operations.section",
    "forecast_ssp": "operations.ssp",
    "compare": "operations.compare",
    "drift": "operations.drift",
    "plan_mission": "operations.mission",
    "reach": "operations.reach",
    "plan_route": "operations.route",
}
__all__ = ["OceanAheadError", *_MODULE_OF]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that the command line starts without NumPy."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"oceanahead.{_MODULE_OF[name]}"), name)
