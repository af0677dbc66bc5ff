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
        return resolve_name(f"oceanahead.formats.{self._writer_name}")

    def write(self, result: Any, options: Any) -> bytes:
        """Every writer takes the result and the options that it was asked with."""
        written: bytes = self._writer(result, options)
        return written


JSON, SAFETENSORS, NETCDF = "application/json", "application/x-safetensors", "application/x-netcdf"
CSV, PNG, TEXT = "text/csv", "image/png", "text/plain"

CURRENT_FORMATS = {
    "json": Format(JSON, ".json", "json:write_currents"),
    "safetensors": Format(SAFETENSORS, ".safetensors", "safetensors:write_currents"),
    "netcdf": Format(NETCDF, ".nc", "currents.netcdf:write"),
    "csv": Format(CSV, ".csv", "currents.csv:write"),
    "png": Format(PNG, ".png", "currents.png:write"),
}
SSP_FORMATS = {
    "json": Format(JSON, ".json", "json:write_profiles"),
    "safetensors": Format(SAFETENSORS, ".safetensors", "safetensors:write_profiles"),
    "netcdf": Format(NETCDF, ".nc", "profiles.netcdf:write"),
    "csv": Format(CSV, ".csv", "profiles.csv:write"),
    "png": Format(PNG, ".png", "profiles.png:write"),
    "bellhop": Format(TEXT, ".env", "profiles.bellhop:write"),
    "asvp": Format(TEXT, ".asvp", "profiles.asvp:write"),
    "svp": Format(TEXT, ".svp", "profiles.svp:write"),
}
ROUTE_FORMATS = {
    "json": Format(JSON, ".json", "routes.json:write", "route.json"),
    "geojson": Format("application/geo+json", ".geojson", "routes.geojson:write", "route.geojson"),
    "kml": Format("application/vnd.google-earth.kml+xml", ".kml", "routes.kml:write", "route.kml"),
    "slocum": Format(TEXT, ".ma", "routes.slocum:write", "goto_l10.ma"),
    "seaglider": Format(TEXT, ".targets", "routes.seaglider:write", "targets"),
    "png": Format(PNG, ".png", "routes.png:write", "route.png"),
}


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
