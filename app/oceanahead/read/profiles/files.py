"""Any mix of files as one series of profiles."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from oceanahead.ocean.casts import unstack
from oceanahead.ocean.profiles import Profiles
from oceanahead.physics.seawater import Measured
from oceanahead.read.inputs import decode
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles import arrays
from oceanahead.read.profiles.quantities import in_our_units
from oceanahead.read.profiles.series import Series
from oceanahead.read.source import Source

_SIGNATURES = {
    "cnv": rb"[\r\n]# name 0 =",
    "asvp": rb"(?i)\(\s*SoundVelocity\s",
    "svp": rb"(?i)\[SVP_VERSION_2\]",
}


def read(sources: Sequence[Source], options: ReadOptions) -> Profiles:
    series = Series(options)
    for source in sources:
        with source.blamed():
            if source.kind in ("json", "safetensors"):
                _read_arrays(source, series)
            else:
                # Loaded by need: a Sea-Bird file should not wait for xarray.
                reader = _text_format(source) if source.kind == "text" else "netcdf"
                resolve_name(f"oceanahead.read.profiles.{reader}:read")(source, series)
    return series.profiles()


def _text_format(source: Source) -> str:
    head = source.read_bytes()[:200_000]
    by_content = (name for name, signature in _SIGNATURES.items() if re.search(signature, head))
    suffix = Path(source.name).suffix.lower().removeprefix(".")
    return next(by_content, suffix if suffix in ("cnv", "asvp") else "csv")


def _read_arrays(source: Source, series: Series) -> None:
    named = decode(source, series.options.variables)
    if "casts" in named:
        casts = arrays.raw_casts(named, series.findings)
        series.add_raw(replace(cast, measured=in_our_units(cast.measured, {}, series)) for cast in casts)
        return
    if series.options.position and named.keys().isdisjoint(("lat", "lon")):
        named |= dict(zip(("lat", "lon"), map(np.array, series.options.position), strict=True))
    measured: Measured = {name: named[name] for name in ("depth", "temperature", "sound_speed") if name in named}
    profiles = arrays.profiles_from(named | in_our_units(measured, {}, series)).in_order()
    for note in profiles.notes:
        series.findings.add(note)
    series.add(unstack(profiles))
