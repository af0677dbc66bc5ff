"""Currents as a long table: one row for each time and place."""

from collections.abc import Iterable, Mapping
from itertools import product

import numpy as np
import orjson

from oceanahead.ocean.field import Field, Forecast
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.times import stamps

_BYTES_PER_CELL = 10


def write(field: Field, options: object = None) -> bytes:
    """Missing values are empty cells. `direction` is where the water goes, clockwise from north."""
    check_decoded_size(field.u.size * (len(field.variables) + 8) * _BYTES_PER_CELL / 4, "This CSV", "Ask for NetCDF.")
    when: dict[str, Iterable[object]] = {} if field.time is None else {"time": stamps(field.time)}
    if field.time is None or isinstance(field, Forecast):
        when["step"] = range(1, len(field.u) + 1)
    where = _place_columns(field)
    header = [*when, *(name for axis in where for name in axis), *field.variables, "speed", "direction", "units"]
    places = [b",".join(labels) for labels in product(*map(_labels, where))]
    blocks = [",".join(header).encode() + b"\n"]
    for row, label in enumerate(_labels(when)):
        u, v = field.u[row].astype(float), field.v[row].astype(float)
        derived = [np.hypot(u, v).round(4), (np.degrees(np.arctan2(u, v)) % 360).round(1) % 360]
        numbers = np.stack([*(values[row] for values in field.variables.values()), *derived], -1, dtype=np.float32)
        # A JSON array of arrays is nearly CSV, and is written many times faster than pandas writes a table.
        cells = orjson.dumps(np.ascontiguousarray(numbers.reshape(len(places), -1)), option=orjson.OPT_SERIALIZE_NUMPY)
        lines = zip(places, cells[2:-2].replace(b"null", b"").split(b"],["), strict=True)
        blocks.append(b"".join([b"%b,%b,%b,m/s\n" % (label, *line) for line in lines]))
    return b"".join(blocks)


def _place_columns(field: Field) -> list[dict[str, Iterable[object]]]:
    """For each axis after time, the columns that label it."""
    known = {name: values.round(6).tolist() for name, values in field.grid.coordinates.items()}
    position: dict[str, Iterable[object]] = {name: known[name] for name in ("lat", "lon") if name in known}
    columns: list[dict[str, Iterable[object]]] = [{"depth": known["depth"]}] if "depth" in known else []
    if position:
        return columns + (
            [{name: values} for name, values in position.items()] if field.grid.is_rectilinear else [position]
        )
    unnamed = {"lat": "row", "lon": "column", "point": "point"}
    return columns + [
        {unnamed[dim]: range(size)} for dim, size in zip(field.dims, field.u.shape, strict=True) if dim in unnamed
    ]


def _labels(columns: Mapping[str, Iterable[object]]) -> list[bytes]:
    return [",".join(map(str, cells)).encode() for cells in zip(*columns.values(), strict=True)]
