"""Currents from any mix of NetCDF files, Zarr stores, tables, JSON and safetensors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.field import Field
from oceanahead.read import arrays, netcdf
from oceanahead.read.currents import csv, rows, velocity
from oceanahead.read.currents.dataset import describe, describe_field
from oceanahead.read.currents.series import Part, join
from oceanahead.read.currents.stored import StoredCurrents
from oceanahead.read.folders import files_of
from oceanahead.read.inputs import decode
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source


def read(sources: Sequence[Source], options: ReadOptions, last_days: int | None = None) -> Field:
    """One field in time order. With `last_days`, only what a forecast from those days needs is loaded."""
    velocity.check_stated(options)
    files = files_of(sources)
    parts = [Part(file.label, partial(opened, file, options)) for file in files if file.kind != "text"]
    tables = []
    for file in files:
        if file.kind == "text":
            with file.blamed():
                tables.append((file.label, csv.read(file, options)))
    if tables:
        # Tables are joined as rows, because each may leave out other cells.
        stored = describe_field(rows.pivot([table for _, table in tables]), options)
        parts.append(Part(tables[0][0], lambda: nullcontext(stored)))
    return join(parts, last_days)


@contextmanager
def opened(source: Source, options: ReadOptions) -> Iterator[StoredCurrents]:
    """One file or store, of which `load` reads any frames and region."""
    with source.blamed():
        if source.kind in ("netcdf", "zarr"):
            with netcdf.contents(source) as dataset:
                yield describe(dataset, options)
        else:
            yield describe_field(_from_arrays(source, options), options)


def _from_arrays(source: Source, options: ReadOptions) -> Field:
    """JSON and safetensors are in m/s under the contract's keys, unless the options say otherwise."""
    named = decode(source, options.variables)
    for part, key in (options.variables or {}).items():
        if part not in named:
            raise InvalidInput(
                "unknown_variable", f"The variables option gives {quoted(key)} for {part}, and there is no such key."
            )
    present: dict[str, str] = {part: part for part in ("u", "v", "u_std", "v_std") if part in named}
    notes: list[str] = []
    if options.units and {"u", "v"} <= present.keys() and named["u"].shape == named["v"].shape:
        scales, notes = velocity.units_of(present, dict.fromkeys(present), options.units)
        named |= velocity.in_metres_per_second({part: named[part] for part in present}, scales)
    return arrays.currents_from(named).noted(*notes)
