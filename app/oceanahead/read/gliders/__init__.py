"""A glider's logs, in any of their formats, as one `Track`."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from oceanahead.ocean.track import Track
from oceanahead.read import isolation
from oceanahead.read.gliders import files, records
from oceanahead.read.gliders.files import is_glider_log
from oceanahead.read.gliders.surfacing import track_of
from oceanahead.read.inputs import Data, sources_of

__all__ = ["Logs", "is_glider_log", "read_surfacings"]

Logs: TypeAlias = "Data | Track | Sequence[Mapping[str, Any]] | bytes | memoryview"
"""Files and folders, or a list of `{"start", "time", "lat", "lon", "u", "v"}`, also as JSON text."""


def read_surfacings(logs: Logs) -> Track:
    """One glider's surfacings in time order, each once, with currents against true north."""
    if isinstance(logs, Track):
        return logs
    if isinstance(logs, bytes | memoryview):
        return track_of(records.from_json(logs))
    if isinstance(logs, list | tuple) and all(isinstance(row, Mapping) for row in logs):
        return track_of(records.from_mappings(logs))
    sources = sources_of(logs)
    if any(isinstance(source.content, bytes) and files.is_binary(source) for source in sources):
        return isolation.isolated(files.read, sources)
    return files.read(sources)
