"""Small simulated currents whose right picture is known."""

import numpy as np
import orjson

from oceanahead.ocean.times import DAY
from oceanahead.write import json

FIRST_DAY = np.datetime64("2024-03-01", "s")


def body(u, v, first_day=FIRST_DAY, days=12, **coordinates):
    """The same currents on each day, as the JSON body of a request."""
    steady = {name: np.repeat(np.asarray(values, float)[None], days, 0) for name, values in (("u", u), ("v", v))}
    return orjson.loads(json.encode({"time": first_day + DAY * np.arange(days), **coordinates, **steady}))


def stream(east, **options):
    """An even current over a degree of open sea."""
    axis = np.linspace(0, 1, 11)
    return body(np.full((11, 11), east), np.zeros((11, 11)), lat=10 + axis, lon=axis - 40, **options)


def saved(path, content):
    path.write_bytes(orjson.dumps(content))
    return path


def saved_wind(path):
    """A steady westerly over the days of `stream`, and those after them."""
    rows = [f"{FIRST_DAY + DAY * number}Z,12,0" for number in range(-5, 25)]
    path.write_text("\n".join(["time,u10 (m/s),v10 (m/s)", *rows]))
    return path
