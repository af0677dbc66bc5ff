"""The one table of what providers call each quantity, for NetCDF variables and table columns alike."""

import re
from collections.abc import Hashable, Mapping, Sequence
from functools import cache, lru_cache
from math import inf
from typing import Any, NamedTuple

from oceanahead.errors import InvalidInput, quoted


class Known(NamedTuple):
    """Each list is separated by spaces, with the best first."""

    standard_names: str
    names: str
    preferred: str = ""
    """Names that win even over a standard name, because providers give that to a lesser variable too."""


def _component(compass: str, letter: str, others: str) -> Known:
    velocity = f"{compass}ward_sea_water_velocity"
    return Known(
        f"{velocity} surface_{velocity} {velocity}_assuming_no_tide",
        f"{letter}_{compass}ward {letter} {letter}o water_{letter} {letter}_velocity "
        f"{letter}cur {compass}ward_eulerian_current_velocity {others} {letter}vel {letter}_vel "
        f"{letter}_current current_{letter} {letter}_comp {letter}_component {letter}_{compass} "
        f"{compass}ward {compass}ward_velocity {compass}ward_current {compass}_velocity {compass}_vel "
        f"velocity_{compass} vel_{compass} {compass}_current current_{compass} {compass}_component "
        f"{compass}ward_current_velocity velocity_to_{compass}_component {compass}ing {compass} "
        f"{letter}cur_mag {letter}_mag {letter}_magnetic",
        f"{letter}total {letter}_total total_{letter} {letter}tot {letter}_tot {letter}o_total "
        f"total_{compass}ward_current total_{compass}ward_velocity total_{compass}ward_sea_water_velocity",
    )


def _geostrophic(compass: str, letter: str) -> Known:
    velocity = f"geostrophic_{compass}ward_sea_water_velocity"
    return Known(f"surface_{velocity} {velocity}", f"{letter}gos {letter}g {compass}ward_geostrophic_current_velocity")


def _wind(compass: str, letter: str) -> Known:
    return Known(
        f"{compass}ward_wind",
        f"{letter}_component_of_wind_height_above_ground {letter}wnd wind_{letter} {letter}_wind {letter}wind "
        f"{compass}ward_wind wind_{compass} wspd_{letter} wsp{compass[0]} {letter}as {letter}grd {letter}",
        f"{letter}10 10{letter} {letter}10m {letter}_10m {letter}_10 {letter}grd10m {letter}grd_10maboveground "
        f"10m_{letter}_component_of_wind",
    )


KNOWN = {
    "time": Known(
        "time",
        "time juld ocean_time mt valid_time time_counter datetime date_time timestamp time_utc "
        "datetime_utc date_utc date",
    ),
    "lat": Known("latitude", "lat latitude lats latd lat_deg nav_lat lat_rho"),
    "lon": Known("longitude", "lon longitude long lng lons lond lon_deg nav_lon lon_rho"),
    "depth": Known(
        "depth",
        "depth deph depths depth_m deptht depthu depthv z depth_real ctd_depth ctddepth depsm depfm deps depf",
        "bin_depth cell_depth sample_depth",
    ),
    "seabed": Known(
        "sea_floor_depth_below_sea_surface sea_floor_depth_below_geoid sea_floor_depth_below_mean_sea_level "
        "sea_floor_depth",
        "seabed deptho bathymetry bathy water_depth bottom_depth bot_depth",
    ),
    "relief": Known(
        "height_above_mean_sea_level height_above_reference_ellipsoid surface_altitude bedrock_altitude altitude",
        "elevation elev altitude topo topography rose band1 z height depth h",
    ),
    "declination": Known("", "magnetic_declination declination magnetic_variation mag_var magvar mag_dec"),
    "u": _component("east", "u", "ewct u_1205 lcewzz01 lcewap01 zonal_velocity"),
    "v": _component("north", "v", "nsct v_1206 lcnszz01 lcnsap01 meridional_velocity"),
    "speed": Known(
        "sea_water_speed",
        "hcsp cspd current_speed cur_speed curr_speed ocean_current_velocity current_velocity cs_300 "
        "water_speed flow_speed speed spd magnitude",
    ),
    "direction": Known(
        "sea_water_velocity_to_direction sea_water_to_direction direction_of_sea_water_velocity "
        "sea_water_velocity_from_direction sea_water_from_direction",
        "hcdt cdir current_direction current_dir cur_dir curr_dir ocean_current_direction cd_310 "
        "water_direction flow_direction to_direction from_direction direction dir",
    ),
    "u10": _wind("east", "u"),
    "v10": _wind("north", "v"),
    "wind_speed": Known("wind_speed", "wspd wind_speed wind_speed_10m windspeed wind_spd ws ws10 si10 speed spd"),
    "wind_direction": Known(
        "wind_from_direction wind_to_direction",
        "wdir wind_direction wind_direction_10m winddirection wind_dir winddir wd wd10 direction dir",
    ),
    "u_geostrophic": _geostrophic("east", "u"),
    "v_geostrophic": _geostrophic("north", "v"),
    "u_std": Known("", "u_std"),
    "v_std": Known("", "v_std"),
    "cast": Known("", "cast cast_id cast_no cast_number castno profile profile_id profile_number station stnnbr"),
    "pressure": Known(
        "sea_water_pressure_due_to_sea_water sea_water_pressure",
        "pressure pres press ctdprs ctd_pressure prdm prsm prm pr prs prde prse pre pr50m pr50e "
        "absolute_pressure total_pressure pressure_abs pressure_absolute abs_pressure abs_pres pr50m1 pr50e1 fgp0 prqm",
        "sea_pressure seapressure sea_pres sea_press pres_rel gauge_pressure hydrostatic_pressure water_pressure "
        "sci_water_pressure",
    ),
    "temperature": Known(
        "sea_water_temperature",
        "temperature temp water_temp water_temperature sea_temperature in_situ_temperature ctdtmp ctd_temperature "
        "temperature_ctd t090c tv290c t4990c tnc90c t090 t068c tv268c t068 t190c t168c t190 t090f tv290f t_an "
        "temppr01 its_90_water_temperature sci_water_temp",
    ),
    "potential_temperature": Known(
        "sea_water_potential_temperature",
        "thetao potential_temperature potential_temp pot_temp ptemp pottmp theta votemper potemp090c",
    ),
    "conservative_temperature": Known("sea_water_conservative_temperature", "conservative_temperature bigthetao"),
    "salinity": Known(
        "sea_water_practical_salinity sea_water_salinity",
        "salinity psal so salt sal practical_salinity ctdsal ctd_salinity salinity_ctd salnty sal00 sal11 "
        "vosaline s_an psalst01 water_body_salinity",
    ),
    "absolute_salinity": Known("sea_water_absolute_salinity", "absolute_salinity"),
    "conductivity": Known(
        "sea_water_electrical_conductivity",
        "conductivity cndc cond c0s_m c0ms_cm c0us_cm cond0s_m cond0ms_cm c1s_m c1ms_cm c1us_cm sci_water_cond",
    ),
    "sound_speed": Known(
        "speed_of_sound_in_sea_water",
        "sound_speed sound_velocity soundspeed soundvelocity speed_of_sound sound_vel svel ssp sv "
        "svcm svdm svwm svcm1 svc",
    ),
}

ALL_KNOWN: dict[str, set[str]] = {}
"""Each name, and the quantities that it may stand for."""
for _quantity, _known in KNOWN.items():
    for _name in " ".join(_known).split():
        ALL_KNOWN.setdefault(_name, set()).add(_quantity)

Attributes = Mapping[Any, Any]


@lru_cache(maxsize=4096)
def plain(name: Hashable) -> str:
    """A name whatever its case and punctuation: `Water U` and `water-u` are both `water_u`."""
    return re.sub(r"[\W_]+", "_", str(name)[:200].lower()).strip("_")


def find(quantity: str, offered: Mapping[Any, Attributes], stated: Mapping[str, str] | None = None) -> str | None:
    """Which of `offered` (names, each with its attributes) holds `quantity`.

    The user's `variables` option, `stated`, comes first, then CF standard names, known names, and long names.
    """
    if stated and quantity in stated:
        return named_by_option(quantity, stated[quantity], offered)
    standard_names, names, preferred = _ranked(quantity)
    ranks: dict[str, tuple[float, ...]] = {}
    for name, attributes in offered.items():
        standard_name, short = plain(str(attributes.get("standard_name", name))), plain(name)
        rank = preferred.get(short, inf), standard_names.get(standard_name, inf), names.get(short, inf)
        if min(rank) < inf:
            ranks[name] = rank
    if not ranks:
        described = [name for name, attributes in offered.items() if _long_name(attributes) in names]
        return described[0] if len(described) == 1 else None
    best, *rivals = (name for name, rank in ranks.items() if rank == min(ranks.values()))
    if rivals:
        pair = [best, rivals[0]]
        if plain(best) == plain(rivals[0]):
            pair = [offered[name].get("long_name", name) for name in pair]
        raise InvalidInput(
            "ambiguous_variable",
            f"Both {quoted(pair[0])} and {quoted(pair[1])} could be {quantity}. "
            f"Keep one, or choose with the variables option, as {quantity}=NAME.",
        )
    return best


def check_roles(stated: Mapping[str, str] | None, roles: Sequence[str], what: str) -> None:
    """Refuse a `variables` option that names a role which this kind of data does not have."""
    if unknown := [role for role in stated or () if role not in roles]:
        raise InvalidInput(
            "bad_option", f"variables: there is no {quoted(unknown[0])} in {what}. Name any of {', '.join(roles)}."
        )


def listed(names: Mapping[Any, Any], most: int = 12) -> str:
    """What a file offers, for a message."""
    return ", ".join(quoted(name) for name in list(names)[:most]) + (", …" if len(names) > most else "")


def named_by_option(role: str, name: str, offered: Mapping[Any, Attributes]) -> str:
    """A table's column is also known by its whole header, which is its long name."""
    by_name = [other for other in offered if plain(other) == plain(name)]
    by_long_name = [other for other, attributes in offered.items() if _long_name(attributes) == plain(name)]
    for matches in ([name] if name in offered else [], by_name, by_long_name):
        if len(matches) == 1:
            return str(matches[0])
    raise InvalidInput(
        "unknown_variable",
        f"The variables option gives {quoted(name)} for {role}, and the data hold {listed(offered)}.",
    )


@cache
def _ranked(quantity: str) -> list[dict[str, int]]:
    return [{name: words.split().index(name) for name in words.split()} for words in KNOWN[quantity]]


def _long_name(attributes: Attributes) -> str:
    return plain(str(attributes.get("long_name", "")))
