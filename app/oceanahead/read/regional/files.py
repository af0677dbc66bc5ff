"""Which files are a regional model's, and which of them belong together."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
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
from oceanahead.read.worker import untimed

Opener = Callable[[], AbstractContextManager[Contents]]

# What a model may keep in a file of its own, such as roms_grd.nc, coordinates.nc or mesh_mask.nc.
_OF_ROMS = ("lat_rho", "lon_rho", "mask_rho", "angle", "h", "hc", "Cs_r", "Vtransform")
_OF_NEMO = ("gphit", "glamt", "tmask", "Bathymetry", "bathy_metry", "deptho")
_OF_FVCOM = ("nv", "lat", "lon", "h", "siglay")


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
    with untimed():  # SciPy and Numba load only for these files, and the first time Numba compiles.
        from oceanahead.read.regional.dataset import Converter

    runs: list[tuple[str, list[Opener]]] = []
    halves: dict[bytes, list[Opener]] = {}
    grids: dict[tuple[str, ...], dict[str, Opener]] = defaultdict(dict)
    for label, opener in files:
        with opener() as dataset:
            held = dataset.variables
            found = variables.find(held, wanted, options)
            of_the_grid = _grid_variables(dataset)
            for name in filter(held.__contains__, of_the_grid):
                grids[of_the_grid].setdefault(name, opener)
            if not found:
                is_grid_file = not held.keys().isdisjoint(of_the_grid)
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


def _grid_variables(contents: Contents) -> tuple[str, ...]:
    """Those of this file's own kind of model."""
    if "nele" in contents.sizes or "node" in contents.sizes:
        return _OF_FVCOM
    return _OF_ROMS if any(dim.startswith("xi_") for dim in contents.sizes) else _OF_NEMO


@contextmanager
def _opened(
    openers: list[Opener], grids: Mapping[tuple[str, ...], dict[str, Opener]], convert: Callable[[Contents], Contents]
) -> Iterator[Contents]:
    with ExitStack() as stack:
        held: dict[str, Variable] = {}
        attributes: dict[str, Any] = {}
        for opener in openers:
            dataset = stack.enter_context(opener())
            held, attributes = {**dataset.variables, **held}, {**dataset.attrs, **attributes}
        of_the_grid = _grid_variables(Contents(held))
        for opener in dict.fromkeys(opener for name, opener in grids[of_the_grid].items() if name not in held):
            grid = stack.enter_context(opener()).variables
            held = {name: grid[name] for name in of_the_grid if name in grid} | held
        try:
            yield convert(Contents(held, attributes))
        except (ValueError, LookupError) as error:  # Cutting and renaming leave shapes at odds in endless ways.
            raise InvalidInput("unsupported_grid", "The model's variables do not fit together on one grid.") from error
