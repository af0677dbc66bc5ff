"""Files and folders of logs, each handed to the reader of its format."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from oceanahead.errors import InvalidInput, OceanAheadError, TooLarge, quoted
from oceanahead.ocean.track import Track
from oceanahead.read.gliders import dinkum, records, seaglider, slocum_binary, slocum_dialog
from oceanahead.read.gliders.magnetic import MODELLED_NOTE
from oceanahead.read.gliders.surfacing import Surfacing, track_of
from oceanahead.read.source import Source

MOST_FILES = 20_000
_FLIGHT = {".sbd", ".mbd", ".dbd", ".scd", ".mcd", ".dcd"}
_SCIENCE = {".tbd", ".nbd", ".ebd", ".tcd", ".ncd", ".ecd"}
_CACHES = {".cac", ".ccc"}
_COMPRESSED = {".scd", ".mcd", ".dcd", ".ccc"}
_DIALOGS = {".log", ".txt"}
_IN_FOLDERS = {*_FLIGHT, *_CACHES, *_DIALOGS, ".nc", ".csv", ".tsv", ".json"}
# Leaving out a file for one of these would plan from an old fix, or on wrong currents.
_NEVER_SKIPPED = {"no_sensor_list", "too_large", "bad_units"}
_HEAD_BYTES = 2**16


def read(sources: Sequence[Source]) -> Track:
    """A file in a folder that cannot be read is left out with a note: it may be arriving, or be something else."""
    named = [source for source in sources if not _is_folder(source)]
    found = [file for source in sources if _is_folder(source) for file in _files_in(source)]
    if len(named) + len(found) > MOST_FILES:
        raise TooLarge("too_large", f"There are over {MOST_FILES:,} logs. Give the latest alone.")
    logs = _Logs({Path(file.name).stem.lower(): file for file in (*named, *found) if _suffix(file) in _CACHES})
    for source in named:
        with source.blamed():
            logs.add(source)
    faults = []
    for source in found:
        try:
            with source.blamed():
                logs.add(source)
        except OceanAheadError as error:
            if error.code in _NEVER_SKIPPED:
                raise
            faults.append(error.detail)
    if faults:
        logs.notes.insert(0, f"Left out {len(faults)} file(s) among the logs, such as {faults[-1]}")
    return logs.track()


def is_binary(source: Source) -> bool:
    return _is_slocum_binary(source) or _suffix(source) in _CACHES or source.kind == "netcdf"


def is_glider_log(source: Source) -> bool:
    """Whether a file, or any in a folder, is of a kind that holds surfacings. A NetCDF file may hold casts too."""
    if _is_folder(source):
        return any(map(is_glider_log, _files_in(source)))
    if _is_slocum_binary(source):
        return True
    with suppress(OceanAheadError):
        if source.kind == "netcdf":
            from oceanahead.read.gliders import netcdf

            return netcdf.holds_surfacings(source)
        head = source.head(_HEAD_BYTES).decode(errors="replace")
        if _suffix(source) in (".csv", ".tsv"):
            from oceanahead.read.gliders import csv

            return csv.holds_surfacings(Source(source.name, head.rpartition("\n")[0].encode()))
        return slocum_dialog.is_dialog(head) or "$GPS2," in head
    return False


@dataclass
class _Logs:
    """What the files read so far hold. A Slocum's surfacings can only be put together from all its files."""

    caches: dict[str, Source]
    surfacings: list[Surfacing] = field(default_factory=list)
    blocks: list[slocum_dialog.Block] = field(default_factory=list)
    segments: list[slocum_binary.Logged] = field(default_factory=list)
    sensor_lists: dict[str, dict[str, int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, source: Source) -> None:
        if _suffix(source) in _CACHES | _SCIENCE:
            return
        if _is_slocum_binary(source):
            segment = dinkum.read_segment(
                _unpacked(source), slocum_binary.SENSORS, lambda checksum: self._sensor_list(checksum, source)
            )
            self.segments.append(slocum_binary.logged_in(segment))
        elif source.kind == "netcdf":
            from oceanahead.read.gliders import netcdf  # Late, like all that needs xarray or pandas.

            self.surfacings += netcdf.surfacings_in(source)
        elif source.kind == "json":
            self.surfacings += records.from_json(source.read_bytes().removeprefix(BOM_UTF8))
        else:
            self._add_text(source)

    def track(self) -> Track:
        surfacings = [*self.surfacings, *slocum_dialog.surfacings_of(self.blocks)]
        if self.segments:
            surfacings += slocum_binary.surfacings_of(self.segments)
        if not (slocum_dialog.has_variation(self.blocks) and slocum_binary.has_variation(self.segments)):
            self.notes.append(MODELLED_NOTE)
        return track_of(surfacings, list(dict.fromkeys(self.notes)))

    def _add_text(self, source: Source) -> None:
        # Not `read_text`: a satellite link leaves any bytes in a log.
        text = source.read_bytes().decode(errors="replace")
        if slocum_dialog.is_dialog(text):
            self.blocks += slocum_dialog.blocks_in(text)
        elif seaglider.is_log(text):
            self.surfacings += seaglider.surfacings_in(text)
        elif _suffix(source) != ".log":  # A call that drops at once leaves a log with nothing in it.
            from oceanahead.read.gliders import csv

            surfacings, notes = csv.surfacings_in(source)
            self.surfacings += surfacings
            self.notes += notes

    def _sensor_list(self, checksum: str, source: Source) -> dict[str, int]:
        if checksum not in self.sensor_lists:
            cache = self.caches.get(checksum) or _cache_beside(source, checksum)
            if cache is None:
                raise InvalidInput(
                    "no_sensor_list",
                    f"It needs the cache file {quoted(checksum + '.cac')}, which lists its sensors. "
                    "Copy that from the glider or the dock server to the logs.",
                )
            self.sensor_lists[checksum] = dinkum.listed_sensors(_unpacked(cache))
        return self.sensor_lists[checksum]


def _suffix(source: Source) -> str:
    return Path(source.name).suffix.lower()


def _is_folder(source: Source) -> bool:
    return isinstance(source.content, Path) and source.content.is_dir()


def _is_slocum_binary(source: Source) -> bool:
    return _suffix(source) in _FLIGHT or source.head(len(dinkum.SIGNATURE)) == dinkum.SIGNATURE


def _unpacked(source: Source) -> bytes:
    return dinkum.decompress(source.read_bytes()) if _suffix(source) in _COMPRESSED else source.read_bytes()


def _files_in(folder: Source) -> Iterator[Source]:
    assert isinstance(folder.content, Path)
    for path in sorted(folder.content.rglob("*")):
        hidden = any(part.startswith(".") for part in path.relative_to(folder.content).parts)
        if path.suffix.lower() in _IN_FOLDERS and not hidden and path.is_file():
            yield Source(path.name, path)


def _cache_beside(source: Source, checksum: str) -> Source | None:
    """In the file's own folder, or in a folder `cache` there. Nothing is looked for beside an upload."""
    if not isinstance(source.content, Path):
        return None
    folder = source.content.parent
    for path in (*folder.iterdir(), *folder.glob("cache/*")):
        if path.stem.lower() == checksum and path.suffix.lower() in _CACHES:
            return Source(path.name, path)
    return None
