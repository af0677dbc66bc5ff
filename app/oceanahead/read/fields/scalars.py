"""The seabed, and the water's temperature, salinity and sound speed, on a grid."""

import re
from dataclasses import replace

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.field import Field
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.profiles import FASTEST, SLOWEST
from oceanahead.ocean.types import Values
from oceanahead.physics.seawater import SALINITIES, TEMPERATURES, sound_speed_from
from oceanahead.read import cf, names, units
from oceanahead.read.fields.subjects import Arrays, Reading, Subject
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles import quantities
from oceanahead.read.variables import Contents, Variable

_SALINITIES = tuple(name for name in SALINITIES if name != "conductivity")
_WATER = (*TEMPERATURES, *_SALINITIES, "sound_speed")
_POINTS_UP = re.compile(r"\b(elev(ation)?|height|altitude|topo(graphy)?|rose|relief|band1)\b")
_DEEPEST_FILL = 11_500
# Land in a file of depths is no higher than this, in metres.
_TIDAL_FLATS = 15


def find_seabed(contents: Contents, options: ReadOptions, findings: Findings) -> Reading:
    offered = {name: v.attrs for name, v in contents.variables.items() if v.dims != (name,) and v.ndim}
    name = names.find("seabed", offered, options.variables) or names.find("relief", offered)
    if name is None:
        raise InvalidInput(
            "no_seabed",
            f"Found no elevation or water depth among {names.listed(contents.variables)}. "
            "Name it with the variables option, as seabed=NAME.",
        )
    variable = contents.variables[name]
    to_metres = units.to_ours("seabed", cf.text(variable, "units"), options.units, findings)
    return Reading(
        {"seabed": name}, ("seabed",), lambda loaded: {"seabed": down(to_metres(loaded["seabed"]), variable)}
    )


def down(metres: Values, variable: Variable) -> Values:
    """A seabed as depth. Its attributes or its name say which way it points; failing those, its values may."""
    metres = np.where((np.abs(metres) < _DEEPEST_FILL) & (np.abs(metres) != 9999), metres, np.nan)
    positive = cf.text(variable, "positive").lower()
    is_called_depth = "depth" in variable.description
    if positive in ("up", "down"):
        points_up = positive == "up"
    elif _POINTS_UP.search(variable.description) or (variable.name.lower() == "z" and not is_called_depth):
        points_up = True
    elif is_called_depth or not ((metres < -_TIDAL_FLATS).any() and (metres > _TIDAL_FLATS).any()):
        below, above = np.count_nonzero(metres < 0), np.count_nonzero(metres > 0)
        points_up = bool(below > (20 * above if is_called_depth else above))
    else:
        raise InvalidInput(
            "bad_variable",
            f"{quoted(variable.name)} does not say whether it counts up or down. Call it elevation or depth.",
        )
    return 0 - metres if points_up else metres


def find_water(contents: Contents, options: ReadOptions, findings: Findings) -> Reading:
    """One temperature and one salinity, or else sound speed, or else the half that the file has."""
    found = quantities.find_measured(contents.offered, options)
    chosen = [next((name for name in family if name in found), None) for family in (TEMPERATURES, _SALINITIES)]
    if "sound_speed" in found and (options.prefer_measured or None in chosen):
        chosen = ["sound_speed"]
    sources = {quantity: found[quantity] for quantity in chosen if quantity}
    if not sources:
        raise InvalidInput("no_water", f"Found no temperature or sound speed among {names.listed(contents.variables)}.")
    conversions = {
        quantity: units.to_ours(quantity, cf.text(contents.variables[name], "units"), options.units, findings)
        for quantity, name in sources.items()
    }

    def convert(loaded: Arrays) -> Arrays:
        return {quantity: conversions[quantity](values) for quantity, values in loaded.items()}

    return Reading(sources, tuple(sources), convert)


SEABED = Subject("seabed", "depth", ("seabed",), find_seabed, "no_seabed", has_times=False, has_depths=False)
WATER = Subject("temperature or sound speed", "value", _WATER, find_water, "no_water")


def sound_speed_of(water: Field) -> Field:
    """Sound speed by TEOS-10, unless the field has its own. Impossible values, such as land's zeros, are missing."""
    grid = water.grid
    if grid.depth is None or grid.lat is None or grid.lon is None or not grid.is_rectilinear:
        raise InvalidInput("not_a_grid", "The data are not on depths, latitudes and longitudes.")
    if (speed := water.variables.get("sound_speed")) is None:
        if lacking := quantities.shortfall({"depth": "", **dict.fromkeys(water.variables, "")}, "The field", ""):
            raise lacking
        salinity = next(water[name] for name in _SALINITIES if name in water.variables)
        speed = np.empty_like(salinity)
        for frame in range(len(speed)):
            measured = {name: values[frame] for name, values in water.variables.items()}
            with np.errstate(all="ignore"):
                computed = sound_speed_from(measured, grid.depth[:, None, None], grid.lat[:, None], grid.lon)
            speed[frame] = np.where(salinity[frame] > 0, computed, np.nan)
        water = water.noted(f"Computed sound speed by TEOS-10 from {' and '.join(water.variables)}.".replace("_", " "))
    possible = (speed >= SLOWEST) & (speed <= FASTEST)
    if not possible.any():
        raise InvalidInput("impossible_sound_speed", "No sound speed in the field is possible. Check its units.")
    return replace(water, variables={"sound_speed": np.where(possible, speed, np.nan)})
