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
    return Known(f"surface_{velocity} {velocity}", f"{letter}gos {letter}g {compass}ward_geostrophic_current_velocity")


KNOWN = {
    "time": Known(
        "time",
        "time juld ocean_time mt valid_time time_counter datetime date_time timestamp time_utc "
        "datetime_utc date_utc date",
    ),
    "lat": Known("latitude", "lat latitude lats latd lat_deg nav_lat lat_rho"),
    "lon": Known("longitude", "lon longitude long lng lons lond lon_deg nav_lon lon_rho"),
    "depth": Known("depth", "depth deph depths depth_m deptht z depth_real ctd_depth ctddepth depsm depfm"),
    "u": _component("east", "u", "ewct u_1205 zonal_velocity"),
    "v": _component("north", "v", "nsct v_1206 meridional_velocity"),
    "u_geostrophic": _geostrophic("east", "u"),
    "v_geostrophic": _geostrophic("north", "v"),
    "u_std": Known("", "u_std"),
    "v_std": Known("", "v_std"),
    "cast": Known("", "cast cast_id cast_no cast_number castno profile profile_id profile_number station stnnbr"),
    "pressure": Known(
        "sea_water_pressure sea_water_pressure_due_to_sea_water",
        "pressure pres press sea_pressure ctdprs ctd_pressure prdm prsm prm pr prs",
    ),
    "temperature": Known(
        "sea_water_temperature",
        "temperature temp water_temp water_temperature sea_temperature in_situ_temperature ctdtmp ctd_temperature "
        "temperature_ctd t090c tv290c t4990c tnc90c t090 t068c tv268c t068 t190c t_an",
    ),
    "potential_temperature": Known(
        "sea_water_potential_temperature",
        "thetao potential_temperature potential_temp pot_temp ptemp pottmp theta votemper potemp090c",
    ),
    "conservative_temperature": Known("sea_water_conservative_temperature", "conservative_temperature bigthetao"),
    "salinity": Known(
        "sea_water_practical_salinity sea_water_salinity",
        "salinity psal so salt sal practical_salinity ctdsal ctd_salinity salinity_ctd salnty sal00 sal11 "
        "vosaline s_an",
    ),
    "absolute_salinity": Known("sea_water_absolute_salinity", "absolute_salinity"),
    "conductivity": Known(
        "sea_water_electrical_conductivity",
        "conductivity cndc cond c0s_m c0ms_cm c0us_cm cond0s_m cond0ms_cm c1s_m c1ms_cm",
    ),
    "sound_speed": Known(
        "speed_of_sound_in_sea_water",
        "sound_speed sound_velocity soundspeed soundvelocity speed_of_sound sound_vel svel ssp sv svcm svdm svwm",
    ),
}

Attributes = Mapping[Any, Any]


@lru_cache(maxsize=4096)
def plain(name: Hashable) -> str:
    """A name whatever its case and punctuation: `Water U` and `water-u` are both `water_u`."""
    return re.sub(r"[\W_]+", "_", str(name)[:200].lower()).strip("_")


def find(quantity: str, offered: Mapping[Any, Attributes], stated: Mapping[str, str] | None = None) -> str | None:
    """Which of `offered` (names, each with its attributes) holds `quantity`.

    The user's `variables` option, `stated`, comes first, then CF standard names, then known names.
    """
    if stated and quantity in stated:
        return _stated(quantity, stated[quantity], offered)
    standard_names, names = (words.split() for words in KNOWN[quantity])
    ranks: dict[str, tuple[int, int]] = {}
    for name, attributes in offered.items():
        standard = _rank(plain(str(attributes.get("standard_name", name))), standard_names)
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
