"""A field from any mix of NetCDF, GRIB, Zarr, tables, JSON, safetensors and xarray Datasets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from math import prod
from typing import TYPE_CHECKING, Any

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.field import Field
from oceanahead.ocean.findings import Findings
from oceanahead.read import arrays, axes, names, opening, regional, units
from oceanahead.read.fields import land, places, rows
from oceanahead.read.fields.join import Part, join
from oceanahead.read.fields.scalars import WATER
from oceanahead.read.fields.stored import StoredField, describe
from oceanahead.read.fields.subjects import Subject, Wanted
from oceanahead.read.fields.vectors import CURRENTS
from oceanahead.read.folders import Skipped
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source
from oceanahead.read.variables import Contents

if TYPE_CHECKING:
    import xarray as xr

Opener = Callable[[], AbstractContextManager[Contents]]

# Opening a small file costs more than loading it, so up to this many values are loaded with their headers.
_VALUES_LOADED_EARLY, _VALUES_IN_A_SMALL_FILE = 32_000_000, 500_000


def read(files: Sequence[Source], subject: Subject, options: ReadOptions, wanted: Wanted) -> Field:
    if len(files) == 1 and not opening.holds_arrays(files[0]):
        with opening.contents(files[0], options) as contents:
            return _from_contents(files[0].label, contents, subject, options, wanted)
    reads_all = wanted == Wanted() and not (options.since or options.until)
    gathered = _Gathered(subject, options, _VALUES_LOADED_EARLY if reads_all else 0)
    for file in files:
        with gathered.skipped.if_it_lacks(file, subject.absent):
            if opening.holds_arrays(file):
                with file.blamed():
                    gathered.add_arrays(file.label, opening.decode(file, options.variables))
            else:
                gathered.add(file.label, partial(opening.contents, file, options))
    return gathered.joined(wanted)


def from_dataset(dataset: "xr.Dataset", subject: Subject, options: ReadOptions, wanted: Wanted) -> Field:
    return _from_contents("The Dataset", Contents.of(dataset), subject, options, wanted)


def _from_contents(label: str, contents: Contents, subject: Subject, options: ReadOptions, wanted: Wanted) -> Field:
    gathered = _Gathered(subject, options)
    gathered.add(label, lambda: nullcontext(contents), stays_open=True)
    return gathered.joined(wanted)


def from_arrays(named: Mapping[str, Any], subject: Subject, options: ReadOptions, wanted: Wanted) -> Field:
    gathered = _Gathered(subject, options)
    gathered.add_arrays("The body", named)
    return gathered.joined(wanted)


@contextmanager
def opened(source: Source, subject: Subject, options: ReadOptions) -> Iterator[StoredField]:
    """One file or store, cropped in space, of which any frames and cells can be loaded."""
    gathered = _Gathered(subject, options)
    gathered.add(source.label, partial(opening.contents, source, options))
    with gathered.parts()[0].open() as stored:
        yield stored


class _Gathered:
    """The headers of the files so far."""

    def __init__(self, subject: Subject, options: ReadOptions, early_values: int = 0) -> None:
        names.check_roles(options.variables, (*subject.roles, *axes.AXES, *land.MASK_ROLES), f"the {subject.what}")
        self.subject, self.options = subject, options
        self.skipped = Skipped(subject.what)
        self._parts: list[Part] = []
        self._tables: list[tuple[str, rows.Rows]] = []
        self._regional: list[tuple[str, Opener]] = []
        self._findings = Findings()
        self._early_values = early_values

    def add(self, label: str, opener: Opener, stays_open: bool = False) -> None:
        with opener() as contents:
            if self.subject in (CURRENTS, WATER) and regional.recognises(contents, self.options.box):
                self._regional.append((label, opener))
            else:
                self._add_described(label, opener, contents, self.options, stays_open)

    def add_arrays(self, label: str, named: Mapping[str, Any]) -> None:
        """JSON and safetensors are in m/s under the contract's keys, unless the options say otherwise."""
        for role, key in (self.options.variables or {}).items():
            if role not in named:
                raise InvalidInput(
                    "unknown_variable",
                    f"The variables option gives {quoted(key)} for {role}, and there is no such key.",
                )
        if not self.subject.components:
            raise InvalidInput(self.subject.absent, f"JSON and safetensors hold no {self.subject.what}. Give NetCDF.")
        findings = Findings()
        if self.options.units:
            scale = units.to_ours("u", None, self.options.units, findings, f"the {self.subject.what}")
            named = {key: scale(values) if key in units.FLOWS else values for key, values in named.items()}
        self._hold(label, arrays.vectors_from(named, self.subject.components).noted(*findings.notes), marks_land=True)

    def parts(self) -> list[Part]:
        if self._regional:
            # Converted together, because they share weights and may complete each other.
            plain = self.options.model_copy(update={"variables": None})
            wanted: regional.Wanted = "currents" if self.subject == CURRENTS else "water"
            for label, opener in regional.converted(self._regional, self.options, wanted, self._findings):
                with opener() as contents:
                    self._add_described(label, opener, contents, plain)
            self._regional = []
        if self._tables:
            # Tables are joined as rows, because each may leave out other cells.
            self._hold(self._tables[0][0], rows.pivot([table for _, table in self._tables]))
            self._tables = []
        if not self._parts:
            raise self.skipped.first_cause
        return self._parts

    def joined(self, wanted: Wanted) -> Field:
        return join(self.parts(), self.subject, self.options, wanted, self._findings).noted(*self.skipped.notes)

    def _hold(self, label: str, field: Field, marks_land: bool = False) -> None:
        stored = StoredField.holding(field, marks_land).cropped(self.options)
        self._parts.append(Part(label, stored, lambda: nullcontext(stored)))

    def _add_described(
        self, label: str, opener: Opener, contents: Contents, options: ReadOptions, stays_open: bool = False
    ) -> None:
        described = self._describe(contents, options)
        if isinstance(described, rows.Rows):
            self._tables.append((label, described))
            return
        values = len(described.names) * described.frames * prod(described.grid.shape)
        if is_small := 0 < values <= min(self._early_values, _VALUES_IN_A_SMALL_FILE):
            self._early_values -= values
        stored = described.loaded(self._findings) if is_small else described
        if is_small or stays_open:
            self._parts.append(Part(label, stored, lambda: nullcontext(stored)))
        else:
            self._parts.append(Part(label, stored, partial(self._reopened, opener, options)))

    def _describe(self, contents: Contents, options: ReadOptions) -> StoredField | rows.Rows:
        findings = Findings()
        reading = self.subject.find(contents, options, findings)
        measured = contents.variables[next(iter(reading.sources.values()))]
        if not measured.ndim and str(contents.attrs.get("featureType", "")).lower().startswith("trajectory"):
            raise places.moving_platform("The current is one dive's mean")
        table = rows.of(contents, reading, self.subject, options, findings) if measured.ndim == 1 else None
        return table or describe(contents, reading, self.subject, options, findings).cropped(options)

    @contextmanager
    def _reopened(self, opener: Opener, options: ReadOptions) -> Iterator[StoredField]:
        with opener() as contents:
            stored = self._describe(contents, options)
            assert isinstance(stored, StoredField)
            yield stored
