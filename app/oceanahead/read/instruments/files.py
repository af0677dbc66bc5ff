"""Which files are a profiler's, and which reader takes each."""

from pathlib import PurePath

from oceanahead.errors import UnsupportedFormat
from oceanahead.ocean.findings import Findings
from oceanahead.read.instruments import layouts, netcdf, rsk
from oceanahead.read.instruments.columns import search
from oceanahead.read.instruments.recording import casts_of
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles.cleaning import RawCast
from oceanahead.read.source import Source
from oceanahead.read.variables import Contents

_HEAD_BYTES = 16_384
_UNCONVERTED = {
    ".hex": "a Sea-Bird instrument's raw data. Convert it to .cnv with SBE Data Processing",
    ".rdf": "a Sippican probe's raw data. Export it as .edf",
    ".srd": "a Sea & Sun probe's raw data. Export it as .tob",
}


def recognises(source: Source) -> bool:
    """By what the file begins with, since makers share suffixes such as .csv and .txt."""
    head = source.head(_HEAD_BYTES)
    return head.startswith(rsk.SIGNATURE) or _suffix(source) in _UNCONVERTED or _layout(source) is not None


def read(source: Source, options: ReadOptions, findings: Findings) -> list[RawCast]:
    from oceanahead.read.instruments.text import read_text  # pandas loads only for these files.

    if layout := _layout(source):
        recording = read_text(source, layout, options, findings)
    elif source.head(len(rsk.SIGNATURE)) == rsk.SIGNATURE:
        recording = rsk.read_rsk(source, options, findings)
    else:
        raise UnsupportedFormat("unsupported_format", f"{source.label} seems to be {_UNCONVERTED[_suffix(source)]}.")
    return casts_of(recording, options, findings)


def recognises_dataset(dataset: Contents) -> bool:
    return _is_turo(dataset) or ("log_gps_time" in dataset.variables and "temperature" in dataset.variables)


def read_dataset(dataset: Contents, options: ReadOptions, findings: Findings) -> list[RawCast]:
    if _is_turo(dataset):
        return casts_of(netcdf.read_turo(dataset, options, findings), options, findings)
    return netcdf.seaglider_casts(dataset, options, findings)


def _is_turo(dataset: Contents) -> bool:
    return "woce_date" in dataset.variables and "resistance" in dataset.variables


def _layout(source: Source) -> layouts.Layout | None:
    head = "\n".join(source.head(_HEAD_BYTES).decode("utf-8-sig", "replace").splitlines()).replace("\xa0", " ")
    return next((layout for layout in layouts.LAYOUTS if search(layout.signature, head)), None)


def _suffix(source: Source) -> str:
    return PurePath(source.name).suffix.lower()
