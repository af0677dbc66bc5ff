"""Named arrays with attributes: what every file becomes, whether NetCDF, GRIB, a Dataset or a table.

They mirror a small part of xarray, which takes longer to import than a month of files takes to open.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from oceanahead.read.names import plain

if TYPE_CHECKING:
    import xarray as xr

Key = tuple[int | slice, ...]
Indexers = Mapping[str, int | slice]


@dataclass(frozen=True, eq=False)
class Variable:
    """Nothing is loaded until `values` is asked for."""

    name: str
    dims: tuple[str, ...]
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    attrs: Mapping[str, Any]
    read: Callable[[Key], Any]
    encoding: Mapping[str, Any] = field(default_factory=dict)
    """How it is stored, and the attributes that xarray has already applied."""

    @classmethod
    def holding(cls, name: str, dims: tuple[str, ...], values: Any, attrs: Mapping[str, Any] | None = None) -> Self:
        array = np.asarray(values)
        return cls(name, dims, array.shape, array.dtype, attrs or {}, array.__getitem__)

    @property
    def sizes(self) -> dict[str, int]:
        return dict(zip(self.dims, self.shape, strict=True))

    @property
    def ndim(self) -> int:
        return len(self.dims)

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def values(self) -> NDArray[Any]:
        return np.asarray(self.read((slice(None),) * self.ndim))

    @cached_property
    def description(self) -> str:
        """Its name and what its attributes call it, as lower-case words."""
        words = [self.name, *(self.attrs.get(key, "") for key in ("standard_name", "long_name"))]
        return " ".join(plain(str(word)) for word in words).replace("_", " ")

    def isel(self, indexers: Indexers) -> "Variable":
        """A part, by an index or a rising slice along some dimensions."""
        if indexers.keys().isdisjoint(self.dims):
            return self
        spans = [range(size)[indexers.get(dim, slice(None))] for dim, size in zip(self.dims, self.shape, strict=True)]
        kept = {dim: len(span) for dim, span in zip(self.dims, spans, strict=True) if isinstance(span, range)}

        def read(key: Key) -> Any:
            inner = iter(key)
            parts = [span[next(inner)] if isinstance(span, range) else span for span in spans]
            return self.read(tuple(slice(p.start, p.stop, p.step) if isinstance(p, range) else p for p in parts))

        return replace(self, dims=tuple(kept), shape=tuple(kept.values()), read=read)


@dataclass(frozen=True, eq=False)
class Contents:
    variables: Mapping[str, Variable]
    attrs: Mapping[str, Any] = field(default_factory=dict)
    lines: NDArray[np.integer[Any]] | None = None
    """Of a table: the line that each row is on."""

    @classmethod
    def of(cls, dataset: "xr.Dataset") -> Self:
        """An xarray Dataset, decoded or not."""

        def wrapped(name: str, one: "xr.Variable") -> Variable:
            dims = tuple(map(str, one.dims))
            return Variable(name, dims, one.shape, one.dtype, one.attrs, lambda key: one[key].values, one.encoding)

        return cls({str(name): wrapped(str(name), one) for name, one in dataset.variables.items()}, dataset.attrs)

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {dim: size for variable in self.variables.values() for dim, size in variable.sizes.items()}

    @property
    def offered(self) -> dict[str, Mapping[str, Any]]:
        """Each variable's attributes, for `names.find`."""
        return {name: variable.attrs for name, variable in self.variables.items()}

    def named(self, *names: str) -> Variable | None:
        """The first of these that there is, whatever its case and punctuation."""
        return next((self.by_plain_name[plain(name)] for name in names if plain(name) in self.by_plain_name), None)

    def attribute(self, *names: str) -> Any:
        """The first of these global attributes, or of the lines above a table, that there is. Otherwise None."""
        return next((self.plain_attrs[name] for name in names if name in self.plain_attrs), None)

    def on(self, dims: Collection[str]) -> Self:
        """Without the variables that have other dimensions, or one dimension twice."""
        kept = {name: v for name, v in self.variables.items() if len(set(v.dims).intersection(dims)) == v.ndim}
        return replace(self, variables=kept)

    def isel(self, indexers: Indexers) -> Self:
        return replace(self, variables={name: variable.isel(indexers) for name, variable in self.variables.items()})

    def assign(self, *variables: Variable) -> Self:
        return replace(self, variables={**self.variables, **{variable.name: variable for variable in variables}})

    @cached_property
    def plain_attrs(self) -> dict[str, Any]:
        return {plain(name): value for name, value in self.attrs.items()}

    @cached_property
    def by_plain_name(self) -> dict[str, Variable]:
        return {plain(name): variable for name, variable in reversed([*self.variables.items()])}
