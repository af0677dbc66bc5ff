"""The table of output formats. A writer's module loads when it is first used."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from oceanahead.errors import InvalidInput, quoted


class Format:
    def __init__(self, media_type: str, suffix: str, writer: str, file_name: str | None = None) -> None:
        self.media_type = media_type
        self.suffix = suffix
        self.file_name = file_name or f"forecast{suffix}"
        self._writer_name = writer

    @cached_property
    def _writer(self) -> Any:
        return resolve_name(f"oceanahead.write.{self._writer_name}")

    def write(self, result: Any, options: Any) -> bytes:
        """Every writer takes the result and the options that it was asked with."""
        written: bytes = self._writer(result, options)
        return written


JSON, SAFETENSORS, NETCDF = "application/json", "application/x-safetensors", "application/x-netcdf"
CSV, PNG, TEXT = "text/csv", "image/png", "text/plain"


def format_named(formats: Mapping[str, Format], name: str) -> Format:
    if chosen := formats.get(name.lower()):
        return chosen
    raise InvalidInput("unknown_format", f"There is no format {quoted(name)}. Choose from {', '.join(formats)}.")


def format_of_file(formats: Mapping[str, Format], path: Path) -> Format:
    for candidate in formats.values():
        if candidate.suffix == path.suffix.lower() or candidate.file_name == path.name:
            return candidate
    suffixes = ", ".join(candidate.suffix for candidate in formats.values())
    raise InvalidInput("unknown_format", f"{path.name} must end in one of {suffixes}, or give --format.")
