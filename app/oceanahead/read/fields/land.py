"""Land that a file writes as still water, or marks with a mask that does not explain itself."""

import re
from collections.abc import Mapping

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.field import Field
from oceanahead.ocean.types import Mask, Values
from oceanahead.read import blocks, flags, names
from oceanahead.read.variables import Contents, Variable

# In fewer frames than this, a lone cell of packed data may be zero by chance.
_FRAMES_TO_BE_SURE = 3
# Packed with an offset, 0 m/s comes back as up to this much.
_PACKED_ZERO = 2e-4
_LEAST_FILLER = 1

MASK_ROLES = ("land", "sea")
"""With these, the `variables` option names a mask that is 1 on land, or 1 at sea."""
_LAND_IS_ONE = re.compile(r"(is_?)?land(_?(mask|flag|fraction))?|mask_land|sftlf")
# A mask may write its 1 as a percentage, or as a picture's white.
_ONES = (1, 100, 255)
_SEA_IS_ONE = re.compile(
    r"is_?(sea|ocean|water|wet)|(sea|ocean|water|wet)_?mask|mask_(sea|ocean|water|rho)|wet|[tuv]mask"
)
_EITHER_IS_ONE = re.compile(r"mask(_?[23]d)?|ls_?m(ask)?|(land_?(sea|ocean|water)|sea_?land|wet_?dry)(_?mask)?")


def bare_masks(
    beside: Contents, measured: Variable, picks: blocks.Picks, stated: Mapping[str, str] | None
) -> list[flags.Flag]:
    """The masks that have no attributes to say which value is land. `picks` are the cells to judge by."""
    for role, name in (stated or {}).items():
        if role in MASK_ROLES:
            mask = beside.variables[names.named_by_option(role, name, beside.offered)]
            return [_flag(mask, sea_is_one=role == "sea")]
    found = []
    for name, mask in beside.by_plain_name.items():
        is_mask = any(kind.fullmatch(name) for kind in (_LAND_IS_ONE, _SEA_IS_ONE, _EITHER_IS_ONE))
        is_mask |= "land sea mask" in mask.description
        if is_mask and mask.ndim and mask.dtype.kind in "fiub" and not flags.land_codes(mask):
            sea_is_one = _sea_is_one(mask, measured, picks)
            found += [] if sea_is_one is None else [_flag(mask, sea_is_one)]
    return found


def _sea_is_one(mask: Variable, measured: Variable, picks: blocks.Picks) -> bool | None:
    """By where the values lie or, if they lie under both 0 and 1, by the mask's name. None if it is no land mask."""
    codes, values = np.broadcast_arrays(np.nan_to_num(blocks.read(mask, picks)), blocks.read(measured, picks))
    under_values = {1 if code in _ONES else code for code in np.unique(codes[np.abs(values) > 0]).tolist()}
    if not under_values or not under_values <= {0, 1}:  # Such as a mask that numbers basins.
        return None
    if len(under_values) == 1:
        return under_values == {1}
    name = names.plain(mask.name)
    if _SEA_IS_ONE.fullmatch(name) or _LAND_IS_ONE.fullmatch(name):
        return bool(_SEA_IS_ONE.fullmatch(name))
    raise InvalidInput(
        "ambiguous_mask",
        f"{quoted(mask.name)} does not say which of 0 and 1 is land, and there are values under both. Say so with "
        f"the variables option: land={mask.name} if it is 1 on land, or sea={mask.name} if it is 1 at sea.",
    )


def _flag(mask: Variable, sea_is_one: bool) -> flags.Flag:
    return flags.Flag(mask, _ONES, flags.ON_LAND, codes_are_good=sea_is_one)


def without_zero_land(field: Field) -> Field:
    """Cells that hold exactly 0, or one filler such as -1, in every frame of a moving sea are land or seabed."""
    u, v = field.u, field.v
    if "u_std" in field.variables or not field.grid.is_rectilinear or not (at_first := _may_be_land(u[0], v[0])).any():
        return field
    unmarked = np.ones(u.shape[1:], bool) if field.missing is None else ~field.missing.all(axis=0)
    # A made-up flow, such as one steady jet, leaves some of its sea at rest.
    is_steady = len(u) > 1 and all(np.array_equal(x[0], frame, equal_nan=True) for x in (u, v) for frame in x[1:])
    still = unmarked & (at_first | np.isnan(u[0]))
    cells = np.flatnonzero(still)  # Few, so the other frames are looked at only there.
    east, north = (x.reshape(len(x), -1)[:, cells] for x in (u, v))
    if is_steady or len(u) < _FRAMES_TO_BE_SURE:
        still.flat[cells] = ~((np.abs(east) > 0) | (np.abs(north) > 0)).any(axis=0)
    else:
        (least_u, most_u), (least_v, most_v) = ((np.fmin.reduce(x), np.fmax.reduce(x)) for x in (east, north))
        still.flat[cells] = (least_u == most_u) & (least_v == most_v) & _may_be_land(most_u, most_v)
    if len(u) < _FRAMES_TO_BE_SURE:
        still &= _beside_another(still)
    if not still.any() or (still == unmarked).all():
        return field
    if not unmarked.all() and (is_steady or len(u) < _FRAMES_TO_BE_SURE):
        return field
    count = f"{np.count_nonzero(still):,} cell(s)"
    if is_steady and still.mean() > 0.5:
        return field.noted(f"Took {count} with a current of exactly 0 for still water. Mark any land as missing.")
    land = field.mapped(lambda values: np.where(still, np.nan, values))
    return land.noted(f"Took {count} with a current of exactly 0, or one filler, in every frame for land.")


def _may_be_land(u: Values, v: Values) -> Mask:
    found = np.asarray((u == v) | (np.abs(u) <= _PACKED_ZERO))
    cells = np.flatnonzero(found)
    east, north = np.abs(u.flat[cells]), np.abs(v.flat[cells])
    found.flat[cells] = (north <= _PACKED_ZERO) | (east >= _LEAST_FILLER)
    return found


def _beside_another(cells: Mask) -> Mask:
    """Whether each cell has one of `cells` next to it, in a row, a column or the water column."""
    found = np.zeros_like(cells)
    for axis in range(cells.ndim):
        along, result = np.moveaxis(cells, axis, 0), np.moveaxis(found, axis, 0)
        result[1:] |= along[:-1]
        result[:-1] |= along[1:]
    return found
