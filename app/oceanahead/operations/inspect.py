"""Reading files whose kind of data is not known."""

from collections.abc import Sequence
from pathlib import Path

from oceanahead.errors import InvalidInput, OceanAheadError
from oceanahead.ocean.field import Field
from oceanahead.ocean.profiles import Profiles
from oceanahead.read.inputs import read_currents, read_profiles
from oceanahead.read.options import ReadOptions

_NO_CURRENTS = ("no_currents", "no_header", "missing_field")
_ONLY_PROFILES = (".cnv", ".asvp", ".svp")
_OF_CURRENTS = {"u", "v", "u_std", "v_std"}
_AXES = {"time", "depth", "lat", "lon"}


def read_either(files: Sequence[Path], options: ReadOptions, task: str | None) -> Field | Profiles:
    """Currents if the files hold any, and profiles otherwise, unless the options say which is meant."""
    named = (options.variables or {}).keys() - _AXES
    if task == "current" or (task is None and named & _OF_CURRENTS):
        return read_currents(files, options)
    if task == "ssp" or named or options.position or files[0].suffix.lower() in _ONLY_PROFILES:
        return read_profiles(files, options)
    try:
        return read_currents(files, options)
    except InvalidInput as error:
        as_currents = error
    has_currents = as_currents.code not in _NO_CURRENTS
    try:
        profiles = read_profiles(files, options)
    except OceanAheadError as as_profiles:
        if as_profiles.code == "missing_variable" and not has_currents:
            either = "If it holds currents, name them with variables=u=NAME,v=NAME."
            raise InvalidInput(as_profiles.code, f"{as_profiles} {either}") from None
        # A glider file has currents too, and is mostly wanted for its casts.
        is_glider = as_currents.code == "moving_platform" and as_profiles.code != "missing_variable"
        raise as_currents if has_currents and not is_glider else as_profiles from None
    return profiles.noted(*[f"The currents were not read. {as_currents}"] * has_currents)
