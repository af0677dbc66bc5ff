"""NetCDF files and Zarr stores as xarray Datasets, and Datasets as NetCDF bytes."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from importlib.util import find_spec
from math import prod
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import netCDF4
import numpy as np
import xarray as xr

from oceanahead.errors import InvalidInput, OceanAheadError, UnsupportedFormat
from oceanahead.read.source import CLASSIC_SIGNATURES, Source
from oceanahead.write.netcdf import NETCDF_LIBRARY

_UNDECODED: dict[str, Any] = {"decode_cf": False, "create_default_indexes": False, "cache": False}
# From memory, the library reads a classic file's header in blocks that may run past its end.
_CLASSIC_PADDING = bytes(2**16)


class Contents(NamedTuple):
    variables: Mapping[Any, xr.Variable]
    attrs: Mapping[Any, Any]


_Opened = TypeVar("_Opened")


def opened(source: Source) -> AbstractContextManager[xr.Dataset]:
    """A NetCDF file or Zarr store with nothing loaded or decoded: read its variables with `formats.cf`."""
    return _opened(source, partial(xr.open_dataset, **_UNDECODED))


def contents(source: Source) -> AbstractContextManager[Contents | xr.Dataset]:
    """As `opened`, without building a Dataset, which takes as long as reading a small file."""
    return _opened(source, lambda store: Contents(*store.load()))


@contextmanager
def _opened(source: Source, wrap: Callable[[Any], _Opened]) -> Iterator[_Opened | xr.Dataset]:
    with ExitStack() as stack:
        try:
            dataset = _zarr(source) if source.kind == "zarr" else wrap(_store(source, stack))
        except (OceanAheadError, MemoryError):
            raise
        except Exception:  # A damaged header surfaces as almost any exception.
            raise source.damaged() from None
        try:
            yield dataset
        except (OSError, RuntimeError, ValueError, TypeError, LookupError) as error:
            raise source.damaged() from error


def _store(source: Source, stack: ExitStack) -> xr.backends.NetCDF4DataStore:
    content = source.content
    stack.enter_context(NETCDF_LIBRARY)
    if isinstance(content, Path):
        file, size = netCDF4.Dataset(content), content.stat().st_size
    else:
        padding = _CLASSIC_PADDING if content.startswith(CLASSIC_SIGNATURES) else b""
        file, size = netCDF4.Dataset("body", memory=content + padding), len(content)
    stack.enter_context(file)
    # The library reads what a cut-off classic file lacks as zeros, which would pass for still water.
    if file.disk_format == "NETCDF3" and size < _least_classic_size(file):
        raise source.damaged()
    return xr.backends.NetCDF4DataStore(file, lock=False)  # type: ignore[no-untyped-call]


def _zarr(source: Source) -> xr.Dataset:
    if not isinstance(source.content, Path):
        raise UnsupportedFormat("unsupported_format", "A Zarr store is a folder. Send NetCDF instead.")
    if find_spec("zarr") is None:
        raise InvalidInput("missing_extra", "Reading Zarr needs: pip install 'oceanahead[scale]'.")
    with warnings.catch_warnings(action="ignore"):  # It warns of every store without consolidated metadata.
        return xr.open_dataset(source.content, engine="zarr", **_UNDECODED)


def _least_classic_size(file: netCDF4.Dataset) -> int:
    """The bytes that a classic file's header and data take, by the format's specification."""

    def named(name: str, extra: int) -> int:
        return 4 + -(-len(name) // 4) * 4 + extra

    def attributes(owner: Any) -> int:
        sizes = {n: len(v) if isinstance(v, str) else np.asarray(v).nbytes for n, v in vars(owner).items()}
        return 8 + sum(named(name, 8 + -(-size // 4) * 4) for name, size in sizes.items())

    offset = 4 if file.data_model == "NETCDF3_CLASSIC" else 8
    variables = sum(
        named(name, 12 + offset + 4 * variable.ndim)
        + attributes(variable)
        + prod(variable.shape) * variable.dtype.itemsize
        for name, variable in file.variables.items()
    )
    return 24 + sum(named(name, 4) for name in file.dimensions) + attributes(file) + variables
