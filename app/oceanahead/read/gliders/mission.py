"""A mission file: TOML, or the same as JSON."""

import tomllib
from codecs import BOM_UTF8
from pathlib import Path
from typing import Any

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.ocean.limits import MIB
from oceanahead.read import json
from oceanahead.read.source import Source

_LARGEST = MIB
_NAMES_FILES = ("keep_out", "bathymetry")


def read_mission_file(source: Source) -> dict[str, Any]:
    """Its keys, unchecked. A file on disk may name other files, from its own folder."""
    if len(content := source.read_bytes()) > _LARGEST:
        raise TooLarge("too_large", f"{source.label} is over {_LARGEST // MIB} MiB. Is it the mission?")
    if source.kind == "json":
        mission: dict[str, Any] = json.typed(content.removeprefix(BOM_UTF8), dict[str, Any], source.label)
    else:
        try:
            mission = tomllib.loads(source.read_text())
        except (ValueError, RecursionError) as error:
            raise InvalidInput("bad_mission", f"{source.label} is not valid TOML: {str(error)[:200]}.") from None
    return with_paths(mission, source.content.parent) if isinstance(source.content, Path) else mission


def with_paths(mission: dict[str, Any], folder: Path) -> dict[str, Any]:
    """With the names of files as paths, which are opened. Never for options that came in a request."""
    named = {key: name for key in _NAMES_FILES if isinstance(name := mission.get(key), str) and name.lower() != "none"}
    return mission | {key: folder / name for key, name in named.items()}
