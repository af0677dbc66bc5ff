"""FVCOM: currents east and north at the centres of triangles, and all else at their corners."""

from functools import partial

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.types import Indices, Values
from oceanahead.read import cf
from oceanahead.read.regional.model import ALL, Geometries, Model, Run, Stored
from oceanahead.read.regional.variables import Variables
from oceanahead.read.regional.weights import Window
from oceanahead.read.variables import Variable


def fvcom_model(run: Run, geometries: Geometries) -> Model:
    from oceanahead.read.regional.mesh import Mesh  # It loads Shapely.

    held, found, time_dim = run.contents.variables, run.found, run.time_dim
    if lacking := [name for name in ("nv", "lat", "lon", "h") if name not in held]:
        raise InvalidInput(
            "unsupported_grid",
            f"This FVCOM file lacks {', '.join(lacking)}, without which its triangles, land and depths are not "
            "known. Add those variables, or a file of the same mesh that has them.",
        )
    triangles = _triangles(held["nv"], held["lat"].size)
    at_nodes = "u" not in found
    dim = "node" if at_nodes else "nele"
    mesh = geometries.of(partial(Mesh, at_nodes=at_nodes), cf.numbers(held["lat"]), cf.numbers(held["lon"]), triangles)
    fields = {part: Stored(held[name], time_dim, (dim,)) for part, name in found.items()}

    def on_cells(name: str, frames: slice, window: Window) -> Values:
        if dim in held[name].dims:
            return Stored(held[name], time_dim, (dim,)).read(frames, ALL, window)
        values = Stored(held[name], time_dim, ("node",)).read(frames, ALL, (ALL,))
        return np.asarray(sum(values[..., corner] for corner in triangles[window].T) / 3)

    def centred(frames: slice, levels: slice, window: Window) -> list[Values]:
        values = run.screened([*fields.values()], frames, levels, window)
        if (wet := "wet_nodes" if at_nodes else "wet_cells") in held:
            dry = on_cells(wet, frames, window) == 0
            for each in values:
                np.copyto(each, np.nan, where=dry)
        return values

    seabed = on_cells("h", slice(1), (ALL,))[0, 0]
    return Model(kind="FVCOM", geometry=mesh, fields=fields, centred=centred, seabed=seabed, on_cells=on_cells)


def exact_time(held: Variables) -> Variable | None:
    """`time` is float32, which by now holds a date only to five minutes. Whole days and milliseconds are exact."""
    if not held.keys() >= {"Itime", "Itime2"} or " since " not in cf.text(held["Itime"], "units"):
        return None
    days = cf.numbers(held["Itime"]) + cf.numbers(held["Itime2"]) / 86_400_000
    return Variable.holding("time", held["Itime"].dims, days, {"units": cf.text(held["Itime"], "units")})


def _triangles(corners: Variable, nodes: int) -> Indices:
    """Rows of three nodes, counted from 0."""
    numbers = cf.numbers(corners).squeeze()
    numbers = numbers if corners.dims[:1] == ("nele",) else numbers.T
    numbers -= 0 if numbers.min() == 0 else 1
    if numbers.shape[1:] != (3,) or not ((numbers >= 0) & (numbers < nodes)).all():
        raise InvalidInput(
            "unsupported_grid",
            "The triangles in 'nv' name nodes that the file lacks: it was cut without numbering them anew.",
        )
    return np.asarray(numbers, np.intp)
