import numpy as np
import pytest

from oceanahead.physics.acoustics import summarise


def summary(*corners):
    depth = np.arange(corners[-1][0] + 1.0)
    (found,) = summarise(depth, np.interp(depth, *zip(*corners, strict=True))[None].astype(np.float32))
    return tuple(found.values())[:5]


def test_deep_ocean_with_a_mixed_layer():
    layer, cutoff, *deep = summary((0, 1530), (50, 1530.85), (1000, 1480), (5000, 1548))
    assert layer == 50
    # Urick's rule for an isothermal layer: the longest trapped wave is 0.0085 H^1.5 metres.
    assert cutoff == pytest.approx(1530 / (0.0085 * 50**1.5), rel=0.02)
    assert deep == pytest.approx([1000, 3991.2, 1008.8], abs=0.1)


@pytest.mark.parametrize(
    ("corners", "depths"),
    [
        ([(0, 1540), (1000, 1480), (2000, 1497)], (None, 1000, None, None)),
        ([(0, 1520), (15, 1520), (70, 1500)], (None, None, None, None)),
        ([(0, 1500), (100, 1500)], (None, None, None, None)),
        ([(0, 1440), (3000, 1500)], (3000, None, None, None)),
        ([(0, 1470), (120, 1480), (400, 1474), (1400, 1494)], (120, 400, 700, 700)),
    ],
    ids=["bottom limited", "summer shelf", "uniform", "polar", "surface slower than the axis"],
)
def test_features_that_are_absent_are_none(corners, depths):
    layer, cutoff, *deep = summary(*corners)
    assert (layer, *deep) == depths
    assert (cutoff is None) == (layer is None)


def test_the_sonic_layer_is_the_surface_duct_even_over_faster_water():
    layer, *_ = summary((0, 1480), (40, 1480.7), (80, 1474), (300, 1486), (1000, 1470), (3000, 1500))
    assert layer == 40
