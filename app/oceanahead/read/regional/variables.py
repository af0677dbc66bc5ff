"""Finding a model's variables, its time and its kind of levels by their names."""

import re
from collections.abc import Mapping
from typing import Literal

from oceanahead.read import cf, names
from oceanahead.read.options import ReadOptions
from oceanahead.read.variables import Variable

Variables = Mapping[str, Variable]
Wanted = Literal["currents", "water"]
"""`water` is temperature and salinity."""

# Best first. ROMS's own east and north components need neither centring nor turning.
_ALONG_THE_GRID = {
    "u": "utotal u_eastward u uo uoce vozocrtx u_sur_eastward u_sur uos ssu sozocrtx ubar_eastward ubar ua",
    "v": "vtotal v_northward v vo voce vomecrty v_sur_northward v_sur vos ssv somecrty vbar_northward vbar va",
}
_WATER = {
    "temperature": ("temperature", "potential_temperature", "conservative_temperature"),
    "salinity": ("salinity", "absolute_salinity"),
}
_NEMO_WATER = {"temperature": ("toce", "thetao_con"), "salinity": ("soce", "so_abs")}
_NOT_THE_SEA = re.compile(r"wind(?!.driven|.induced)|\bice|sea.ice|stokes|anomal|\bair|sea.floor")
_TERRAIN = re.compile(r"ocean_s(igma|_coordinate)")


def find(held: Variables, wanted: Wanted, options: ReadOptions) -> dict[str, str]:
    """The names of `u` and `v`, or of `temperature` and `salinity`: those of them that there are."""
    offered = {name: v.attrs for name, v in held.items() if v.ndim and not _NOT_THE_SEA.search(described(name, v))}
    stated = options.variables or {}
    found = {}
    candidates: list[str | None]
    for part in ("u", "v") if wanted == "currents" else _WATER:
        kinds = _WATER.get(part, (part,))
        if told := [stated[kind] for kind in kinds if kind in stated]:
            candidates = [name for name in held if names.plain(name) == names.plain(told[0])]
        elif wanted == "currents":
            letter = {"u": "x", "v": "y"}[part]
            along_axis = (f"sea_water_{letter}_velocity", f"{letter}_sea_water_velocity")
            candidates = [name for name in _ALONG_THE_GRID[part].split() if name in offered]
            candidates = candidates or [names.find(part, offered)]
            candidates += [name for name in offered if cf.text(held[name], "standard_name") in along_axis]
        else:
            candidates = [names.find(kind, offered) for kind in kinds]
            candidates += [name for name in _NEMO_WATER[part] if name in offered]
        if name := next(filter(None, candidates), None):
            found[part] = name
    return found


def described(name: str, variable: Variable) -> str:
    """All that a variable says of itself, in lower case."""
    return f"{name} {cf.text(variable, 'standard_name')[:200]} {cf.text(variable, 'long_name')[:200]}".lower()


def time_of(held: Variables, field: Variable, options: ReadOptions) -> str | None:
    clocks = {
        name: variable
        for name, variable in held.items()
        if variable.ndim <= 1 and set(variable.dims) <= set(field.dims) and "reference" not in described(name, variable)
    }
    name = names.find("time", {name: variable.attrs for name, variable in clocks.items()}, options.variables)
    dated = (name for name, v in clocks.items() if v.ndim and (v.dtype.kind == "M" or " since " in cf.text(v, "units")))
    return name or next(dated, None)


def follows_terrain(name: str, variable: Variable) -> bool:
    return name in ("s_rho", "siglay") or bool(_TERRAIN.match(cf.text(variable, "standard_name")))


def first(held: Variables, *known: str) -> Variable | None:
    """The variable with the first of these names or standard names that there is."""
    by_standard_name = {cf.text(variable, "standard_name"): variable for variable in held.values()}
    return next((among[name] for name in known for among in (held, by_standard_name) if name in among), None)
