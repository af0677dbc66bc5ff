"""Made-up currents over real places, whose land the grid is too coarse to show."""

from io import BytesIO

import numpy as np
import pytest
import shapely
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from benchmarks.route_cases import FIRST_DAY
from oceanahead.ocean.field import Field
from oceanahead.ocean.options import parse_options
from oceanahead.physics import coast
from oceanahead.routing.options import RouteOptions
from oceanahead.routing.planner import plan
from oceanahead.write.currents.png import LAND
from oceanahead.write.routes import png
from tests.routing.support import charted, refusal, route

PAST_CAP_CORSE = [(42.85, 9.1), (42.85, 9.75)]
INLAND = shapely.box(9.37, 42.7, 9.43, 42.98)
"""The spine of Cap Corse. ETOPO5 has sea here."""
DEFAULT = {"bathymetry": None, "dive_depth": 100}


def calm(south=42.75, west=8.9, step=0.125, cells=10):
    u = np.zeros((1, cells, cells), np.float32)
    axis = step * np.arange(cells)
    return Field.of(u=u, v=u, time=np.array([FIRST_DAY]), lat=south + axis, lon=west + axis)


def track(planned):
    return shapely.LineString([(point.lon, point.lat) for point in planned.track])


@pytest.mark.parametrize(
    ("lat", "lon", "is_land"),
    [(42.85, 9.4, True), (42.85, 9.55, False), (-7.95, -14.36, True), (-7.95, 345.64, True), (-7.95, -14.5, False)],
)
def test_the_coastline_knows_cap_corse_and_ascension_island(lat, lon, is_land):
    assert coast.is_land(np.array([lat]), np.array([lon])).item() is is_land


def test_a_route_goes_round_a_cape_that_the_currents_and_the_relief_take_for_sea():
    planned = route(calm(), PAST_CAP_CORSE, **DEFAULT)
    assert track(planned).distance(INLAND) > 0.02
    assert planned.direct_hours is None
    assert track(route(calm(), PAST_CAP_CORSE, bathymetry="none")).intersects(INLAND)


def test_a_route_keeps_off_a_cape_by_more_than_its_islets_unless_a_clearance_is_given():
    la_giraglia = shapely.box(9.402, 43.02, 9.42, 43.037)
    planned = route(calm(), PAST_CAP_CORSE, **DEFAULT)
    assert not track(planned).intersects(la_giraglia)
    assert not any("islets" in warning for warning in planned.warnings)
    close = route(calm(), PAST_CAP_CORSE, clearance=1000, **DEFAULT)
    assert track(close).intersects(la_giraglia)
    assert any("1.0 km from the bundled coastline" in warning for warning in close.warnings)


def test_the_picture_shows_the_cape():
    def share_of_land(field, ends):
        pixels = imread(BytesIO(png.write(charted(field, ends, **DEFAULT))))[..., :3]
        return np.mean(abs(pixels - to_rgb(LAND)).max(axis=-1) < 0.05)

    in_the_atlantic = [(lat, lon - 40) for lat, lon in PAST_CAP_CORSE]
    assert share_of_land(calm(), PAST_CAP_CORSE) > 0.02 > 10 * share_of_land(calm(west=8.9 - 40), in_the_atlantic)


def test_an_island_is_avoided_on_a_grid_that_runs_from_0_to_360():
    planned = route(calm(-8.5, 345, 0.25, 6), [(-7.95, -14.7), (-7.95, -14.0)], **DEFAULT)
    assert not track(planned).intersects(shapely.box(-14.4, -7.98, -14.32, -7.91))


def test_given_waypoints_across_the_cape_are_refused():
    refused = refusal(calm(), [(42.92, 9.1), (42.92, 9.75)], as_given=True, **DEFAULT)
    assert refused.code == "unsafe_route"
    assert "meets land" in refused.detail


def test_a_goal_on_the_cape_is_refused_with_the_source():
    refused = refusal(calm(), [PAST_CAP_CORSE[0], (42.85, 9.41)], **DEFAULT)
    assert refused.code == "on_land"
    assert "bundled coastline" in refused.detail


def test_a_fix_just_inside_the_coastline_gets_a_way_out():
    lon = coast.centres_between(9.4, 9.6)
    shore = lon[coast.is_land(np.array([42.854]), lon)[0]].max()
    asked = {"waypoints": [(42.854, shore), PAST_CAP_CORSE[1]], "now": "2024-03-01", "sea_error": 0, "dive_depth": 100}
    planned = plan(calm(), parse_options(RouteOptions, asked), from_fix=True).route
    assert any("starts in land" in warning for warning in planned.warnings)
    assert min(point.lon for point in planned.track) >= shore - 1e-6


def test_the_pilots_own_bathymetry_takes_its_place():
    grid = calm().grid
    deep = Field.of(seabed=np.full((1, 10, 10), 500, np.float32), lat=grid.lat, lon=grid.lon)
    assert track(route(calm(), PAST_CAP_CORSE, bathymetry=deep)).intersects(INLAND)


def test_land_in_the_pilots_own_bathymetry_is_avoided_at_any_min_depth():
    lat, lon = 42.7 + 0.01 * np.arange(130), 8.8 + 0.01 * np.arange(130)
    on_the_island = (abs(lat - 42.85)[:, None] < 0.04) & (abs(lon - 9.4) < 0.04)
    survey = Field.of(seabed=np.where(on_the_island, 0, 500).astype(np.float32)[None], lat=lat, lon=lon)
    planned = route(calm(), PAST_CAP_CORSE, bathymetry=survey, min_depth=0)
    assert not track(planned).intersects(shapely.box(9.38, 42.83, 9.42, 42.87))


def test_it_is_left_out_where_the_currents_are_of_a_lake():
    planned = route(calm(47.2, -88, 0.05), [(47.6, -87.95), (47.6, -87.6)], **DEFAULT)
    assert len(planned.waypoints) == 2
    assert any("coastline has land where the currents have water" in note for note in planned.notes)


def test_it_is_kept_where_a_seas_currents_were_filled_in_over_the_land():
    over_corsica = calm(41.9, 8.4, 0.125, 12)
    planned = route(over_corsica, PAST_CAP_CORSE, **DEFAULT)
    assert track(planned).distance(INLAND) > 0.02
    assert not any("coastline has land where" in note for note in planned.notes)
