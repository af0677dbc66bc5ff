"""A map of the seabed, as named arrays."""

from typing import Any

from oceanahead.write import json, safetensors
from oceanahead.write.formats import JSON, SAFETENSORS, Format

SEABED_FORMATS = {
    "json": Format(JSON, ".json", "seabed:write_json"),
    "safetensors": Format(SAFETENSORS, ".safetensors", "seabed:write_safetensors"),
}


def write_json(named: dict[str, Any], options: object = None) -> bytes:
    return json.encode(named)


def write_safetensors(named: dict[str, Any], options: object = None) -> bytes:
    return safetensors.encode(named)
