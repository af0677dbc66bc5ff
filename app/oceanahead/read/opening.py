"""Each kind of source as variables, or as the contract's arrays. A format's libraries load when it is met."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from oceanahead.read import json, safetensors
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source

if TYPE_CHECKING:
    from oceanahead.read.variables import Contents

_DECODERS = {"json": json.decode, "safetensors": safetensors.decode}
# ERDDAP's and NOAA CO-OPS's answers.
_JSON_TABLE = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:table"\s*:\s*\{|metadata"\s*:\s*\{\s*"id")')


def holds_arrays(source: Source) -> bool:
    return source.kind in _DECODERS and not _JSON_TABLE.match(source.head(64))


def decode(source: Source, variables: Mapping[str, str] | None = None) -> dict[str, Any]:
    """A JSON or safetensors source as named arrays."""
    return _DECODERS[source.kind](source.read_bytes(), variables)


@contextmanager
def contents(source: Source, options: ReadOptions) -> "Iterator[Contents]":
    """Any refusal raised inside names the source."""
    with source.blamed():
        if source.kind in ("netcdf", "zarr"):
            from oceanahead.read import netcdf

            with netcdf.contents(source) as opened:
                yield opened
        elif source.kind == "grib":
            from oceanahead.read import grib

            yield grib.wind(source)
        else:
            from oceanahead.read import columns

            yield columns.contents_of(columns.table_of(source, options), options)
