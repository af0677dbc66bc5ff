"""Which files are a regional model's, and which of them belong together."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from typing import Any

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import Box
from oceanahead.ocean.findings import Findings
from oceanahead.read import cf
from oceanahead.read.options import ReadOptions
from oceanahead.read.regional import positions, variables
from oceanahead.read.regional.variables import Wanted
from oceanahead.read.variables import Contents, Variable

Opener = Callable[[], AbstractContextManager[Contents]]

# What a model may keep in a file of its own, such as roms_grd.nc, coordinates.nc or mesh_mask.nc.
_GRID_VARIABLES = (
    *("lat_rho", "lon_rho", "mask_rho", "angle", "h", "hc", "Cs_r", "Vtransform"),
    *("gphit", "glamt", "tmask", "Bathymetry", "bathy_metry", "deptho"),
    *("nv", "lat", "lon", "siglay"),
)


def recognises(dataset: Contents, box: Box | None = None) -> bool:
    """Whether the values, or those inside the box, lie on anything but depths, latitudes and longitudes."""
    held = dataset.variables
    dims = {dim for variable in held.values() for dim in variable.dims}
    return (
        "nele" in dims
        or "gphit" in held
        or not dims.isdisjoint(("xi_u", "xi_v", "eta_v", "s_rho", "depthu", "depthv"))
        or ("lat_rho" in held and "h" in held and held["lat_rho"].ndim == 2)
        or any(variables.follows_terrain(name, variable) for name, variable in held.items())
        or positions.is_curvilinear(held, box)
    )


def converted(
    files: Sequence[tuple[str, Opener]], options: ReadOptions, wanted: Wanted, findings: Findings
) -> list[tuple[str, Opener]]:
    """Labelled ways to open the recognised files of one series as plain datasets, which load nothing until asked.

    A grid file is not among them, and files that hold the halves of the same frames make one dataset.
    """
    from oceanahead.read.regional.dataset import Converter  # SciPy and Numba load only for these files.

    runs: list[tuple[str, list[Opener]]] = []
    halves: dict[bytes, list[Opener]] = {}
    grids: dict[str, Opener] = {}
    for label, opener in files:
        with opener() as dataset:
            held = dataset.variables
            found = variables.find(held, wanted, options)
            for name in filter(held.__contains__, _GRID_VARIABLES):
                grids.setdefault(name, opener)
            if not found:
                is_grid_file = not held.keys().isdisjoint(_GRID_VARIABLES)
                findings.add(f"Skipped {label}, which holds other variables of the model.", not is_grid_file)
                continue
            time = variables.time_of(held, held[next(iter(found.values()))], options) if len(found) == 1 else None
            frames = np.asarray(cf.times(held[time])).tobytes() if time else None
        if frames in halves:
            halves.pop(frames).insert(0 if "u" in found else 1, opener)  # The positions are those of `u`.
        else:
            runs.append((label, openers := [opener]))
            if frames:
                halves[frames] = openers
    convert = Converter(options, wanted, findings)
    runs = runs or [(files[0][0], [files[0][1]])]
    return [(label, partial(_opened, openers, grids, convert)) for label, openers in runs]


@contextmanager
def _opened(
    openers: list[Opener], grids: dict[str, Opener], convert: Callable[[Contents], Contents]
) -> Iterator[Contents]:
    with ExitStack() as stack:
        held: dict[str, Variable] = {}
        attributes: dict[str, Any] = {}
        for opener in openers:
            dataset = stack.enter_context(opener())
            held, attributes = {**dataset.variables, **held}, {**dataset.attrs, **attributes}
        for opener in dict.fromkeys(opener for name, opener in grids.items() if name not in held):
            grid = stack.enter_context(opener()).variables
            held = {name: grid[name] for name in _GRID_VARIABLES if name in grid} | held
        try:
            yield convert(Contents(held, attributes))
        except (ValueError, LookupError) as error:  # Cutting and renaming leave shapes at odds in endless ways.
            raise InvalidInput("unsupported_grid", "The model's variables do not fit together on one grid.") from error
