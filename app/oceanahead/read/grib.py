"""The 10 m wind in a GRIB file, as ERA5 and GFS write it."""

from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.read.source import Source
from oceanahead.read.variables import Contents, Variable

_NAMES = {"10u": "u10", "10v": "v10"}
_NO_VALUE = 1e30


def wind(source: Source) -> Contents:
    """Where runs in one file overlap, the later wins. A file with no such wind has no variables."""
    if find_spec("eccodes") is None:
        raise InvalidInput("missing_extra", "Reading GRIB needs: pip install 'oceanahead[grib]'.")
    import eccodes

    if not source.read_bytes().rstrip(b"\0").endswith(b"7777"):  # The library passes over a last message cut short.
        raise source.damaged()
    try:
        messages = [message for message in _messages(source) if _name(message)]
        return _contents(sorted(messages, key=lambda message: _time(message, "data")))
    except (eccodes.CodesInternalError, KeyError, ValueError):
        raise source.damaged() from None


def _messages(source: Source) -> Iterator[Any]:
    import eccodes

    with eccodes.MemoryReader(source.read_bytes()) as reader:
        yield from reader


def _name(message: Any) -> str | None:
    return _NAMES.get(message["shortName"])


def _time(message: Any, which: str) -> np.datetime64:
    """`which` is `data` for the run's start, or `validity`."""
    date, clock = str(message[f"{which}Date"]), f"{message[f'{which}Time']:04}"
    return np.datetime64(f"{date[:4]}-{date[4:6]}-{date[6:]}T{clock[:2]}:{clock[2:]}", "s")


def _contents(messages: list[Any]) -> Contents:
    if not messages:
        return Contents({})
    first = messages[0]
    if first["gridType"] != "regular_ll" or len({message["md5GridSection"] for message in messages}) > 1:
        raise InvalidInput("unsupported_grid", "The wind must lie on one regular grid of latitudes and longitudes.")
    check_decoded_size(len(messages) * first["numberOfPoints"], "The wind", "Download a smaller area or period.")
    dims = ("lon", "lat") if first["jPointsAreConsecutive"] else ("lat", "lon")
    shape = [first["Nj" if dim == "lat" else "Ni"] for dim in dims]
    lat, lon = (first.get_array(key).reshape(shape) for key in ("latitudes", "longitudes"))
    issued = {"standard_name": "forecast_reference_time"}
    variables = [
        Variable.holding("lat", dims, lat),
        Variable.holding("lon", dims, lon),
        Variable.holding("issued", (), _time(messages[-1], "data"), issued),
    ]
    latest = {(_name(message), _time(message, "validity")): message for message in messages}
    held = sorted({name for name, _ in latest if name})
    times = sorted({time for _, time in latest if all((name, time) in latest for name in held)})
    for name in held:
        frames = np.array([_values(latest[name, time]) for time in times]).reshape(len(times), *shape)
        variables.append(Variable.holding(name, ("time", *dims), frames, {"units": "m/s", "_FillValue": _NO_VALUE}))
    return Contents({}).assign(*variables, Variable.holding("time", ("time",), np.array(times, "datetime64[s]")))


def _values(message: Any) -> Any:
    message.set("missingValue", _NO_VALUE)
    return message.get_array("values").astype(np.float32)
