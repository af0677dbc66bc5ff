"""The bundled relief and atlas, against facts about the sea that any chart or textbook gives."""

from importlib.resources import files

import numpy as np
import pytest

from oceanahead.physics import atlas, bands
from oceanahead.physics.relief import bundled_relief, seabed_at, sill_at


def test_the_bundled_file_stays_small():
    assert len((files("oceanahead_models") / bands.FILE).read_bytes()) < 10e6


@pytest.mark.parametrize(
    ("lat", "lon", "least", "most"),
    [
        (11.35, 142.2, 8000, 11000),
        (55, 3, 10, 60),
        (43, 34, 2000, 2300),
        (22.75, -158, 4500, 5000),
        (90, 0, 3500, 4500),
    ],
    ids=["Mariana Trench", "Dogger Bank", "Black Sea", "Station ALOHA", "North Pole"],
)
def test_known_depths(lat, lon, least, most):
    assert least <= seabed_at(lat, lon) <= most
    assert seabed_at(lat, lon) == pytest.approx(seabed_at(lat, lon - 360))


@pytest.mark.parametrize(
    ("lat", "lon"),
    [(48.85, 2.35), (47.7, -87.5), (43.6, -77.9), (42, 51), (31.5, 35.5), (29.7, 27.2), (-90, 0)],
    ids=["Paris", "Lake Superior", "Lake Ontario", "Caspian", "Dead Sea", "Qattara Depression", "South Pole"],
)
def test_land_and_lakes_are_not_sea(lat, lon):
    assert seabed_at(lat, lon) == 0
    assert atlas.salinity(lat, lon, np.array([0.0])) is None


@pytest.mark.parametrize(
    "box", [(-18, 178.3, -16, -179.2), (50, -1.01, 51, 1.5), (50, 359, 51, 361), (88, -180, 90, 180)]
)
def test_a_box_of_relief_covers_it_and_matches_the_points(box):
    relief = bundled_relief(box)
    lat, lon = relief.grid.lat, relief.grid.lon
    assert lat[0] <= box[0] < box[2] <= lat[-1]
    assert (np.diff(lon) > 0).all()
    assert (box[1] - lon[0]) % 360 < 0.1
    np.testing.assert_allclose(relief["seabed"][0], seabed_at(*np.meshgrid(lat, lon, indexing="ij")), atol=0.01)


def test_basins_have_sills_and_the_open_sea_has_none():
    cariaco, caribbean, atlantic = sill_at(np.array([10.5, 15, 30]), np.array([-64.67, -68, -60]))
    assert 120 < cariaco < 250
    assert 1700 < caribbean < 2200
    assert atlantic == np.inf


@pytest.mark.parametrize(
    ("lat", "lon", "depth", "salinity"),
    [(21, 38, 1000, 40.6), (42, 6, 2000, 38.4), (57.3, 20, 0, 7.2), (30, -150, 4000, 34.7), (30, -150, 11000, 34.7)],
    ids=["Red Sea", "Mediterranean", "Baltic", "deep Pacific", "below the atlas"],
)
def test_known_salinities(lat, lon, depth, salinity):
    assert atlas.salinity(lat, lon, np.array([depth])) == pytest.approx(salinity, abs=0.3)


def test_the_isthmus_keeps_two_oceans_apart():
    pacific, caribbean = atlas.columns([7.5, 10.2], [-79.3, -79.3]).sound_speed(np.array([150.0]))[:, 0]
    assert caribbean - pacific > 10


def test_seasons_are_opposite_in_the_two_hemispheres_and_join_at_new_year():
    time = np.array(["2030-02-15", "2030-08-15", "2030-12-31T23", "2031-01-01"], "datetime64[s]")
    north, south = (atlas.columns(lat, -150, time).temperature[:, 0] for lat in (40, -40))
    assert north[1] - north[0] > 6
    assert south[0] - south[1] > 3
    assert north[2] == pytest.approx(north[3], abs=0.01)
