"""Any mix of files as one series of profiles."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from oceanahead.ocean.casts import every_cast
from oceanahead.ocean.profiles import Profiles
from oceanahead.physics.seawater import Measured
from oceanahead.read import instruments, opening, regional
from oceanahead.read.folders import Skipped
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles import arrays, asvp, cnv, dataset, svp
from oceanahead.read.profiles.collector import CastCollector
from oceanahead.read.profiles.quantities import VERTICALS, find_measured, in_our_units
from oceanahead.read.source import Source
from oceanahead.read.variables import Contents

if TYPE_CHECKING:
    import xarray as xr

Reader = Callable[[Source, CastCollector], None]

_BY_SIGNATURE: dict[bytes, Reader] = {
    rb"[\r\n]# name 0 =": cnv.read,
    rb"(?i)\(\s*SoundVelocity\s": asvp.read,
    rb"(?i)\[SVP_VERSION_2\]": svp.read,
}
_BY_SUFFIX: dict[str, Reader] = {".cnv": cnv.read, ".asvp": asvp.read}
_LONGEST_HEADER = 200_000


def read(sources: Sequence[Source], options: ReadOptions) -> Profiles:
    collector, skipped = CastCollector(options), Skipped("casts")
    models: list[tuple[str, regional.Opener]] = []
    for source in sources:
        with skipped.if_it_lacks(source), source.blamed():
            if reader := format_reader(source):
                reader(source, collector)
            elif opening.holds_arrays(source):
                _add_arrays(opening.decode(source, options.variables), collector)
            elif source.kind in ("text", "json"):
                dataset.read(_table(source, collector), collector, source.label)
            else:
                models += _read_variables(source.label, partial(opening.contents, source, options), collector)
    _read_models(models, collector)
    if len(skipped) == len(sources):
        raise skipped.first_cause
    return collector.profiles().noted(*skipped.notes)


def from_dataset(given: "xr.Dataset", options: ReadOptions) -> Profiles:
    collector = CastCollector(options)
    _read_models(_read_variables("The dataset", lambda: nullcontext(Contents.of(given)), collector), collector)
    return collector.profiles()


def from_arrays(named: Mapping[str, Any], options: ReadOptions) -> Profiles:
    collector = CastCollector(options)
    _add_arrays(dict(named), collector)
    return collector.profiles()


def format_reader(source: Source) -> Reader | None:
    """The reader of a format that holds only casts, if the source is in one."""
    if source.kind in ("text", "sqlite") and instruments.recognises(source):
        return _read_profiler
    if source.kind != "text":
        return None
    head = source.head(_LONGEST_HEADER)
    by_content = (reader for signature, reader in _BY_SIGNATURE.items() if re.search(signature, head))
    return next(by_content, _BY_SUFFIX.get(Path(source.name).suffix.lower()))


def _read_profiler(source: Source, collector: CastCollector) -> None:
    collector.add_raw(instruments.read(source, collector.options, collector.findings))


def _read_variables(label: str, opener: regional.Opener, collector: CastCollector) -> list[tuple[str, regional.Opener]]:
    """A regional model's file is handed back, to be read with the others of its series."""
    with opener() as contents:
        if regional.recognises(contents):
            return [(label, opener)]
        if instruments.recognises_dataset(contents):
            collector.add_raw(instruments.read_dataset(contents, collector.options, collector.findings))
        else:
            dataset.read(contents, collector, label)
    return []


def _read_models(files: list[tuple[str, regional.Opener]], collector: CastCollector) -> None:
    options = collector.options
    converted = regional.converted(files, options, "water", collector.findings) if files else []
    collector.options = options.model_copy(update={"variables": None})  # They named the model's own variables.
    for label, opener in converted:
        with opener() as contents:
            dataset.read(contents, collector, label)
    collector.options = options


def _table(source: Source, collector: CastCollector) -> Contents:
    """A row for each sample, or a row for each time with a column for each depth."""
    from oceanahead.read import columns, dialects  # They load pandas.

    table = columns.table_of(source, collector.options)
    contents = columns.contents_of(table, collector.options)
    has_depths = not find_measured(contents.offered, collector.options).keys().isdisjoint(VERTICALS)
    if has_depths or (unfolded := dialects.levels_unfolded(table, "sound_speed")) is None:
        return contents
    collector.findings.add("Read the columns whose names are numbers as sound speed at those depths.")
    return columns.contents_of(unfolded, collector.options)


def _add_arrays(named: dict[str, Any], collector: CastCollector) -> None:
    options, findings = collector.options, collector.findings
    if "casts" in named:
        casts = arrays.raw_casts(named, findings)
        collector.add_raw(replace(cast, measured=in_our_units(cast.measured, {}, options, findings)) for cast in casts)
        return
    if options.position and named.keys().isdisjoint(("lat", "lon")):
        named |= {"lat": np.array(options.position[0]), "lon": np.array(options.position[1])}
    measured: Measured = {name: named[name] for name in ("depth", "temperature", "sound_speed") if name in named}
    profiles = arrays.profiles_from(named | in_our_units(measured, {}, options, findings)).in_order()
    for note in profiles.notes:
        findings.add(note)
    collector.add(every_cast(profiles))
