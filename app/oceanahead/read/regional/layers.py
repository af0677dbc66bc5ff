"""Layers that follow the seabed, and the depths that they are put on."""

from typing import Any, NamedTuple

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.types import Float64Array, Values
from oceanahead.read import cf
from oceanahead.read.regional.model import ALL, Model, Stored
from oceanahead.read.regional.weights import Window
from oceanahead.read.variables import Contents

FINE_DEPTHS = np.r_[0:10, 10:20:2, 20:50:5, 50:100:10, 100:300:25, 300:600:50, 600:2000:100, 2000:11001:250]
COARSE_DEPTHS = np.r_[0, 2, 5, 10, 15, 20, 30, 40, 50, 75, 100, 150, 200:501:100, 750, 1000, 1500, 2000:11001:1000]
_MOST_FINE_LEVELS_OF_CURRENTS = 24
_MOST_LAYERS = 1000
_CELLS_TO_FIT = 500


class Stretching(NamedTuple):
    """ROMS's layers, in the file's order. `s` and `curve` run from -1 at the seabed to 0 at the surface."""

    s: Float64Array
    curve: Float64Array
    critical_depth: float
    transform: int

    def fraction(self, seabed: Values | Float64Array) -> Float64Array:
        """How far down each layer lies, from 0 to 1, as (layer, cell)."""
        h, hc = np.maximum(seabed, 0.01), self.critical_depth
        # Where the water is shallow beside `hc`, the layers are even; where it is deep, they follow the curve.
        evenness = hc / h if self.transform == 1 else hc / (hc + h)
        fraction = np.multiply.outer((self.curve - self.s).astype(h.dtype), evenness)
        fraction -= self.curve[:, None]
        return np.asarray(fraction)


class Layers:
    """The terrain-following layers of a model's fields."""

    def __init__(self, contents: Contents, model: Model) -> None:
        held, field = contents.variables, next(iter(model.fields.values()))
        if model.seabed is None:
            raise _lacking("the seabed's depth, 'h'")
        self._model, self._seabed, self._name = model, model.seabed, str(field.level_dim)
        if self._name not in held and "sc_r" not in contents.attrs:
            raise _lacking(f"their coordinate, {quoted(self._name)}")
        s = cf.numbers(held[self._name]) if self._name in held else _number(contents, "sc_r")
        self._stretching: Stretching | None = None
        if self._name == "s_rho" or "ocean_s_" in cf.text(held[self._name], "standard_name"):
            self._stretching = _stretching(contents, model, s, self._name)
        sigma = np.abs(s if s.ndim == 1 else np.median(s, axis=held[self._name].dims.index("node")))
        if not (sigma <= 1).all() or len(sigma) > _MOST_LAYERS or len(sigma) != field.variable.sizes[self._name]:
            raise InvalidInput("bad_coordinate", f"The layers {quoted(self._name)} do not lie between 0 and -1.")
        self._sigma = sigma if s.ndim == 1 else None
        self.top_down = np.argsort(sigma)
        self.ends = _ends(np.sort(sigma))

    def depths(self, window: Window, *, of_currents: bool) -> Float64Array:
        """Round depths as far as the layers go in this window. Sound speed needs finer ones than currents do."""
        seabed = self._seabed[window].ravel()
        deepest = np.max(seabed, initial=0, where=np.isfinite(seabed)) * self.reach(window)[1]
        if len(self.top_down) == 1 and self.ends[0]:
            return np.zeros(1)
        is_coarse = of_currents and (deepest >= FINE_DEPTHS).sum() > _MOST_FINE_LEVELS_OF_CURRENTS
        ladder = COARSE_DEPTHS if is_coarse else FINE_DEPTHS
        return np.asarray(ladder[ladder <= deepest], np.float64)

    def fraction(self, window: Window) -> Values:
        """How far down each layer lies, from 0 to 1, as (layer, cell) from the top down."""
        seabed = self._seabed[window].ravel()
        if self._stretching:
            fraction = self._stretching.fraction(seabed)
        elif self._sigma is not None:
            fraction = np.broadcast_to(self._sigma[:, None], (len(self._sigma), len(seabed)))
        else:
            fraction = np.abs(self._model.on_cells(self._name, slice(1), window)[0], dtype=np.float64)
        return np.ascontiguousarray(fraction[self.top_down], np.float32)

    def reach(self, window: Window) -> Values:
        """The part of the water that the layers speak for: all of it, unless the file was cut to some of them."""
        if all(self.ends):
            return np.array([0, 1], np.float32)
        fraction = np.nanmedian(self.fraction(window), axis=1)
        half_a_layer = np.diff(fraction)[[0, -1]] / 2 if len(fraction) > 1 else (0.025, 0.025)
        held = (fraction[0] - half_a_layer[0], fraction[-1] + half_a_layer[1])
        return np.where(self.ends, (0, 1), held).astype(np.float32)


def _ends(sigma: Float64Array) -> tuple[bool, bool]:
    """Whether rising layers include the top one, and the bottom one."""
    top, bottom = np.diff(sigma)[[0, -1]] if len(sigma) > 1 else (0.1, 0.1)
    return bool(sigma[0] <= 1.01 * top), bool(1 - sigma[-1] <= 1.01 * bottom)


def _stretching(contents: Contents, model: Model, s: Float64Array, name: str) -> Stretching:
    attributes = contents.variables[name].attrs if name in contents.variables else {}
    words = str(attributes.get("formula_terms", "")).replace(":", " ").split()
    terms = dict(zip(words[::2], words[1::2], strict=False))
    is_second_form = str(attributes.get("standard_name")).endswith("g2") or contents.attrs.get("VertCoordType") == "NEW"
    transform = int(next(iter(_number(contents, "Vtransform")), 2 if is_second_form else 1))
    curve = _number(contents, terms.get("C", "Cs_r"), "Cs_r", "Cs_rho")
    hc = _number(contents, terms.get("depth_c", "hc"), "hc")
    surface, bottom = _number(contents, terms.get("a", "theta_s")), _number(contents, terms.get("b", "theta_b"))
    kind = next(iter(_number(contents, "Vstretching")), 1 if transform == 1 else None)
    if len(curve) != len(s) and len(surface) == len(bottom) == 1 and kind in _CURVES:
        curve = _CURVES[kind](s, max(surface[0], 1e-4), max(bottom[0], 1e-4))
    if len(curve) == len(s) and len(hc) == 1:
        return Stretching(s, curve, float(hc[0]), transform)
    return _fitted_stretching(contents, model, s, transform)


def _fitted_stretching(contents: Contents, model: Model, s: Float64Array, transform: int) -> Stretching:
    """Cut files often lack `Cs_r` and `hc`. Only the right thicknesses make the layers' `u` average to `ubar`."""
    held, time_dim = contents.variables, next(iter(model.fields.values())).time_dim
    if not (held.keys() >= {"u", "ubar"} and all(_ends(np.sort(-s))) and len(s) > 4 and model.seabed is not None):
        raise _lacking("their stretching, 'Cs_r' and 'hc'")
    faces = (ALL, slice(model.seabed.shape[1] - 1))
    last_frame = slice(-1, None)
    u, mean = (
        Stored(held[name], time_dim, held[name].dims[-2:]).read(last_frame, ALL, faces)[0] for name in ("u", "ubar")
    )
    seabed = (model.seabed[:, 1:] + model.seabed[:, :-1]) / 2
    wet = np.flatnonzero(np.isfinite(u.sum(axis=0) + mean[0] + seabed))
    wet = wet[:: len(wet) // _CELLS_TO_FIT + 1]
    order = np.argsort(-s)
    u, mean, seabed = u.reshape(len(s), -1)[order][:, wet], mean.ravel()[wet], seabed.ravel()[wet]

    def stretching(guess: Float64Array) -> Stretching:
        if transform == 1:
            return Stretching(s, _song_haidvogel(s, guess[0], guess[1] / 4), min(guess[2], seabed.min()), 1)
        return Stretching(s, _shchepetkin(s, guess[0], guess[1]), guess[2], 2)

    def misfit(guess: Float64Array) -> Float64Array:
        centres = stretching(guess).fraction(seabed.astype(np.float64))[order]
        thickness = np.diff((centres[1:] + centres[:-1]) / 2, axis=0, prepend=0, append=1)
        return np.asarray((u * thickness).sum(axis=0) - mean)

    if len(wet) >= 20:
        from scipy.optimize import least_squares

        fit = least_squares(misfit, (5, 1, 50), bounds=((0.01, 0.01, 0.1), (10, 4, 1e4)), x_scale=(1, 1, 50))
        if np.std(fit.fun) < 0.05 * np.std(u - mean):
            model.notes.append("The file lacks 'Cs_r' or 'hc': found the layers' depths from 'u' and 'ubar'.")
            return stretching(fit.x)
    raise _lacking("their stretching, 'Cs_r' and 'hc'")


def _song_haidvogel(s: Float64Array, surface: float, bottom: float) -> Float64Array:
    toward_both = np.tanh(surface * (s + 0.5)) / (2 * np.tanh(surface / 2)) - 0.5
    return np.asarray((1 - bottom) * np.sinh(surface * s) / np.sinh(surface) + bottom * toward_both)


def _shchepetkin(s: Float64Array, surface: float, bottom: float) -> Float64Array:
    toward_surface = (1 - np.cosh(surface * s)) / (np.cosh(surface) - 1)
    return np.asarray(np.expm1(bottom * toward_surface) / -np.expm1(-bottom))


_CURVES: dict[Any, Any] = {1: _song_haidvogel, 4: _shchepetkin}
"""By ROMS's `Vstretching`."""


def _number(contents: Contents, *known: str) -> Float64Array:
    """The numbers in the first of these variables or, as CROCO keeps them, attributes; none if there is none."""
    for name in known:
        if name in contents.variables:
            return np.asarray(cf.numbers(contents.variables[name]).ravel())
        if np.asarray(contents.attrs.get(name, "")).dtype.kind in "fiu":
            return np.asarray(contents.attrs[name], np.float64).ravel()
    return np.empty(0)


def _lacking(what: str) -> InvalidInput:
    return InvalidInput(
        "unsupported_grid",
        f"The model's layers follow the seabed, and their depths cannot be known without {what}. "
        "Download it again with that, or add a file of the same grid that has it.",
    )
