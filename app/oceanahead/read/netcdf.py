"""NetCDF files and Zarr stores, opened with nothing loaded or decoded: read their variables with `cf`."""

import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from math import prod
from pathlib import Path
from typing import TYPE_CHECKING, Any

import netCDF4
import numpy as np

from oceanahead.errors import InvalidInput, OceanAheadError, UnsupportedFormat
from oceanahead.read.source import CLASSIC_SIGNATURES, Source
from oceanahead.read.variables import Contents, Variable
from oceanahead.write.netcdf import NETCDF_LIBRARY

if TYPE_CHECKING:
    import xarray as xr

_UNDECODED: dict[str, Any] = {"decode_cf": False, "create_default_indexes": False, "cache": False}
# From memory, the library reads a classic file's header in blocks that may run past its end.
_CLASSIC_PADDING = bytes(2**16)


@contextmanager
def contents(source: Source) -> Iterator[Contents]:
    with ExitStack() as stack:
        try:
            dataset = _contents(source, stack)
        except (OceanAheadError, MemoryError):
            raise
        except Exception:  # A damaged header surfaces as almost any exception.
            raise source.damaged() from None
        try:
            yield dataset
        except (OSError, RuntimeError, ValueError, TypeError, LookupError) as error:
            raise source.damaged() from error


def _contents(source: Source, stack: ExitStack) -> Contents:
    if source.kind == "zarr":
        return Contents.of(_zarr_store(source))
    file = _file(source, stack)
    file.set_auto_maskandscale(False)
    file.set_auto_chartostring(False)
    return Contents({name: _variable(stored) for name, stored in file.variables.items()}, vars(file))


def _variable(stored: "netCDF4.Variable[Any]") -> Variable:
    dtype = stored.dtype if isinstance(stored.dtype, np.dtype) else np.dtype(object)
    chunks = stored.chunking()
    encoding = {"preferred_chunks": dict(zip(stored.dimensions, chunks, strict=True))} if type(chunks) is list else {}
    return Variable(
        stored.name, stored.dimensions, stored.shape, dtype, vars(stored), lambda key: stored[key or ...], encoding
    )


def _zarr_store(source: Source) -> "xr.Dataset":
    import xarray as xr

    if not isinstance(source.content, Path):
        raise UnsupportedFormat("unsupported_format", "A Zarr store is a folder. Send NetCDF instead.")
    if find_spec("zarr") is None:
        raise InvalidInput("missing_extra", "Reading Zarr needs: pip install 'oceanahead[scale]'.")
    with warnings.catch_warnings(action="ignore"):  # It warns of every store without consolidated metadata.
        return xr.open_dataset(source.content, engine="zarr", **_UNDECODED)


def _file(source: Source, stack: ExitStack) -> netCDF4.Dataset:
    content = source.content
    stack.enter_context(NETCDF_LIBRARY)
    if isinstance(content, Path):
        file, size = netCDF4.Dataset(_library_path(content, stack)), content.stat().st_size
    else:
        padding = _CLASSIC_PADDING if content.startswith(CLASSIC_SIGNATURES) else b""
        file, size = netCDF4.Dataset("body", memory=content + padding), len(content)
    stack.enter_context(file)
    # The library reads what a cut-off classic file lacks as zeros, which would pass for still water.
    if file.disk_format == "NETCDF3" and size < _least_classic_size(file):
        raise source.damaged()
    return file


def _library_path(path: Path, stack: ExitStack) -> str:
    """The library turns backslashes into slashes, and takes only UTF-8: such a file is named by its descriptor."""
    name = str(path)
    if os.name != "posix" or (name.isascii() and "\\" not in name):
        return name
    return f"/dev/fd/{stack.enter_context(path.open('rb')).fileno()}"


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
