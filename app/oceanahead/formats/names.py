"""The one table of what providers call each quantity, for NetCDF variables and table columns alike."""

import re
from collections.abc import Hashable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from oceanahead.errors import InvalidInput, quoted


class Known(NamedTuple):
    """Both lists are separated by spaces, with the best first."""

    standard_names: str
    names: str


def _component(compass: str, letter: str, others: str) -> Known:
    velocity = f"{compass}ward_sea_water_velocity"
    return Known(
        f"{velocity} surface_{velocity} {velocity}_assuming_no_tide",
        f"{letter}_{compass}ward {letter} {letter}o {letter}total water_{letter} {letter}_velocity "
        f"{letter}cur {compass}ward_eulerian_current_velocity {others} {letter}vel {letter}_vel "
        f"{letter}_current current_{letter} {letter}_comp {letter}_component {letter}_{compass} "
        f"{compass}ward {compass}ward_velocity {compass}ward_current {compass}_velocity {compass}_vel "
        f"velocity_{compass} vel_{compass} {compass}_current current_{compass}",
    )


def _geostrophic(compass: str, letter: str) -> Known:
    velocity = f"geostrophic_{compass}ward_sea_water_velocity"
    return Known(
        f"surface_{velocity} {velocity}", f"{letter}gos {letter}g {compass}ward_geostrophic_current_velocity"
    )


KNOWN = {
    "time": Known(
        "time",
        "time juld ocean_time mt valid_time time_counter datetime date_time timestamp time_utc "
        "datetime_utc date_utc date",
    ),
    "lat": Known("latitude", "lat latitude lats latd lat_deg nav_lat lat_rho"),
    "lon": Known("longitude", "lon longitude long lng lons lond lon_deg nav_lon lon_rho"),
    "depth": Known("depth", "depth deph depths depth_m deptht z"),
    "u": _component("east", "u", "ewct u_1205 zonal_velocity"),
    "v": _component("north", "v", "nsct v_1206 meridional_velocity"),
    "u_geostrophic": _geostrophic("east", "u"),
    "v_geostrophic": _geostrophic("north", "v"),
    "u_std": Known("", "u_std"),
    "v_std": Known("", "v_std"),
    "pressure": Known("sea_water_pressure sea_water_pressure_due_to_sea_water", "pressure pres"),
    "temperature": Known("sea_water_temperature", "temperature temp water_temp"),
    "potential_temperature": Known("sea_water_potential_temperature", "thetao potential_temperature"),
    "salinity": Known("sea_water_practical_salinity sea_water_salinity", "salinity psal so salt sal"),
    "conductivity": Known("sea_water_electrical_conductivity", "conductivity cndc cond"),
    "sound_speed": Known("speed_of_sound_in_sea_water", "sound_speed sound_velocity svel"),
}

Attributes = Mapping[Any, Any]


@lru_cache(maxsize=4096)
def plain(name: Hashable) -> str:
    """A name whatever its case and punctuation: `Water U` and `water-u` are both `water_u`."""
    return re.sub(r"[\W_]+", "_", str(name)[:200].lower()).strip("_")


def find(
    quantity: str, offered: Mapping[Any, Attributes], stated: Mapping[str, str] | None = None
) -> str | None:
    """Which of `offered` (names, each with its attributes) holds `quantity`.

    The user's `variables` option, `stated`, comes first, then CF standard names, then known names.
    """
    if stated and quantity in stated:
        return _stated(quantity, stated[quantity], offered)
    standard_names, names = (words.split() for words in KNOWN[quantity])
    ranks: dict[str, tuple[int, int]] = {}
    for name, attributes in offered.items():
        standard = _rank(plain(attributes.get("standard_name", name)), standard_names)
        known = _rank(plain(name), names)
        if standard < len(standard_names) or known < len(names):
            ranks[name] = (standard, known)
    best = [name for name, rank in ranks.items() if rank == min(ranks.values())]
    if len(best) > 1:
        raise InvalidInput(
            "ambiguous_variable",
            f"Both {quoted(best[0])} and {quoted(best[1])} could be {quantity}. "
            f"Choose with the variables option, as {quantity}=NAME.",
        )
    return best[0] if best else None


def listed(names: Mapping[Any, Any], most: int = 12) -> str:
    """What a file offers, for a message."""
    return ", ".join(quoted(name) for name in list(names)[:most]) + (", …" if len(names) > most else "")


def _rank(name: str, names: list[str]) -> int:
    return names.index(name) if name in names else len(names)


def _stated(quantity: str, name: str, offered: Mapping[Any, Attributes]) -> str:
    matches = [name] if name in offered else [other for other in offered if plain(other) == plain(name)]
    if len(matches) != 1:
        raise InvalidInput(
            "unknown_variable",
            f"The variables option gives {quoted(name)} for {quantity}, and the data hold {listed(offered)}.",
        )
    return matches[0]
