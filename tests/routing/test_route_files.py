import io
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from benchmarks.route_cases import field_of
from oceanahead.ocean.positions import to_glider_form
from oceanahead.write.routes import geojson, kml, png, seaglider, slocum
from oceanahead.write.routes import json as route_json
from tests.routing.support import box, charted, places, read_seaglider, read_slocum

CENTRES = [(41, 70), (41, -70), (-36, 20), (-36, -120), (-0.5, -0.5), (10, 180)]


@pytest.fixture(scope="module", params=CENTRES, ids=str)
def planned(request):
    lat, lon = request.param
    field = field_of(lambda day, y, x: (0.5 * y, 0), (lat, lon), cells=21)
    keep_out = box(lat - 0.2, lon - 0.1, lat - 0.1, lon + 0.1)
    planned = charted(field, [(lat, lon - 0.4), (lat, lon + 0.4)], keep_out=keep_out)
    assert len(planned.route.waypoints) > 3
    return planned


def test_json_reads_back(planned):
    assert route_json.read_route(route_json.write(planned)) == planned.route


def test_slocum_reads_back(planned):
    written = slocum.write(planned)
    np.testing.assert_allclose(read_slocum(written), places(planned.route.waypoints[1:]), rtol=0, atol=1e-6)
    assert written.startswith(b"behavior_name=goto_list\n")
    assert dict(re.findall(r"b_arg: (\S+) (\S+)", written.decode())) == {
        "num_legs_to_run(nodim)": "-2",
        "start_when(enum)": "0",
        "list_stop_when(enum)": "7",
        "list_when_wpt_dist(m)": "1000",
        "initial_wpt(enum)": "0",
        "num_waypoints(nodim)": str(len(planned.route.waypoints) - 1),
    }


def test_seaglider_reads_back(planned):
    targets = read_seaglider(seaglider.write(planned))
    np.testing.assert_allclose(targets, places(planned.route.waypoints[1:]), rtol=0, atol=0.0051 / 60)


def test_geojson_reads_back(planned):
    track, legs, *points = json.loads(geojson.write(planned))["features"]
    assert [tuple(point["geometry"]["coordinates"][::-1]) for point in points] == places(planned.route.waypoints)
    assert track["properties"]["duration_hours"] == planned.route.duration_hours
    for line in (track, legs):
        shape = shapely.geometry.shape(line["geometry"])
        assert 0.8 < shape.length < 1.5
        assert np.abs(shape.bounds).max() <= 180


def test_kml_reads_back(planned):
    root = ElementTree.fromstring(kml.write(planned))

    def read(path):
        text = " ".join(element.text for element in root.findall(path))
        return [tuple(map(float, triple.split(",")[1::-1])) for triple in text.split()]

    assert read(".//{*}Point/{*}coordinates") == places(planned.route.waypoints)
    assert read(".//{*}LineString/{*}coordinates") == places(planned.route.track + planned.route.waypoints)


@pytest.mark.parametrize("planned", [CENTRES[3], CENTRES[5]], indirect=True, ids=str)
def test_the_picture_shows_the_track_above_the_keep_out_area(planned):
    image = imread(io.BytesIO(png.write(planned)))[..., :3]
    above_legend = image[: int(0.9 * len(image))]
    track, area = (np.argwhere(np.abs(above_legend - to_rgb(c)).max(axis=2) < 0.03) for c in (png.TRACK, png.KEEP_OUT))
    assert np.ptp(track[:, 1]) > 0.25 * image.shape[1]
    assert track[:, 0].max() < area[:, 0].min()
    assert track[:, 1].min() < area[:, 1].min() < area[:, 1].max() < track[:, 1].max()


@pytest.mark.parametrize("planned", CENTRES[:1], indirect=True, ids=str)
def test_notes_stay_text_and_a_wait_is_in_the_glider_files(planned):
    odd = replace(planned, route=replace(planned.route, notes=("Read <img src=x>\n1000 1000",), wait_hours=30))
    assert "<img" not in ElementTree.fromstring(kml.write(odd)).find(".//{*}description").text
    for writer in (slocum, seaglider):
        assert b"HOLD AT THE START until 2024-03-02 06:00 UTC" in writer.write(odd)
        assert b"1000 1000" not in writer.write(odd)


@pytest.mark.parametrize(
    ("degrees", "decimals", "text"),
    [
        (-70.5344, 4, "-7032.0640"),
        (-0.5, 4, "-030.0000"),
        (-0.01, 2, "-000.60"),
        (-1e-9, 2, "000.00"),
        (41.9999999, 4, "4200.0000"),
        (-0.99995, 2, "-100.00"),
    ],
)
def test_degrees_and_minutes(degrees, decimals, text):
    assert to_glider_form(degrees, decimals) == text


@given(st.floats(-180, 180))
def test_degrees_and_minutes_read_back(degrees):
    text = to_glider_form(degrees, 2, 3)
    whole, minutes = int(text[-8:-5]), float(text[-5:])
    assert minutes < 60
    assert (whole + minutes / 60) * (-1 if text[0] == "-" else 1) == pytest.approx(degrees, abs=0.00501 / 60)
