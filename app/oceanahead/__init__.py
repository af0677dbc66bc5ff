"""Forecasts of ocean currents and sound speed profiles, and glider routes through them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from oceanahead.errors import OceanAheadError

if TYPE_CHECKING:
    from oceanahead.client import Client
    from oceanahead.library import forecast_current, forecast_ssp, plan_route

__all__ = ["Client", "OceanAheadError", "forecast_current", "forecast_ssp", "plan_route"]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that the command line starts without NumPy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("oceanahead.client" if name == "Client" else "oceanahead.library"), name)
