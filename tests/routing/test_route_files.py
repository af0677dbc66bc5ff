import csv
import io
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from benchmarks.route_cases import field_of
from oceanahead.write.routes import csv as route_csv
from oceanahead.write.routes import geojson, gpx, kml, png, seaglider, slocum
from oceanahead.write.routes import json as route_json
from tests.routing.support import box, charted, places, read_route, read_seaglider, read_slocum

CENTRES = [(41, 70), (-36, -120), (-0.5, -0.5), (10, 180)]


@pytest.fixture(scope="module", params=CENTRES, ids=str)
def planned(request):
    lat, lon = request.param
    field = field_of(lambda day, y, x: (0.5 * y, 0), (lat, lon), cells=21)
    keep_out = box(lat - 0.2, lon - 0.1, lat - 0.1, lon + 0.1)
    planned = charted(field, [(lat, lon - 0.4), (lat, lon + 0.4)], keep_out=keep_out)
    assert len(planned.route.waypoints) > 3
    return planned


def test_json_reads_back(planned):
    assert read_route(route_json.write(planned)) == planned.route


def test_slocum_reads_back(planned):
    written = slocum.write(planned)
    np.testing.assert_allclose(read_slocum(written), places(planned.route.waypoints[1:]), rtol=0, atol=1e-6)
    assert written.startswith(b"behavior_name=goto_list\n")
    assert dict(re.findall(r"b_arg: (\S+) (\S+)", written.decode())) == {
        "num_legs_to_run(nodim)": "-1" if planned.ending.loops else "-2",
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


@pytest.mark.parametrize("planned", [CENTRES[1], CENTRES[3]], indirect=True, ids=str)
def test_the_picture_shows_the_track_above_the_keep_out_area(planned):
    image = imread(io.BytesIO(png.write(planned)))[..., :3]
    above_legend = image[: int(0.9 * len(image))]
    track, area = (np.argwhere(np.abs(above_legend - to_rgb(c)).max(axis=2) < 0.03) for c in (png.TRACK, png.KEEP_OUT))
    assert np.ptp(track[:, 1]) > 0.25 * image.shape[1]
    assert track[:, 0].max() < area[:, 0].min()
    assert track[:, 1].min() < area[:, 1].min() < area[:, 1].max() < track[:, 1].max()


def test_gpx_and_csv_read_back(planned):
    root = ElementTree.fromstring(gpx.write(planned))
    for tag, points in (("rtept", planned.route.waypoints), ("trkpt", planned.route.track)):
        assert [(float(p.get("lat")), float(p.get("lon"))) for p in root.findall(f".//{{*}}{tag}")] == places(points)
    rows = list(csv.DictReader(io.StringIO(route_csv.write(planned).decode())))
    assert [(float(row["lat"]), float(row["lon"])) for row in rows] == places(planned.route.waypoints)
    assert sum(float(row["leg_km"]) for row in rows[1:]) == pytest.approx(planned.route.distance_km)


def test_names_and_warnings_stay_text():
    names = ["=1+1", "<img src=x>\n1000 1000\x00", "$\\frac$ lat=1", "Ærø <start:waypoints>"]
    stops = [{"lat": 0, "lon": 0.2 * index, "name": name} for index, name in enumerate(names)]
    planned = charted(field_of(lambda day, y, x: (0, 0), cells=7), stops)
    odd = replace(planned, route=replace(planned.route, warnings=tuple(names), notes=tuple(names)))
    assert [point.name for point in odd.route.waypoints] == names
    assert not any("<img" in (element.text or "") for element in ElementTree.fromstring(kml.write(odd)).iter())
    assert ElementTree.fromstring(gpx.write(odd)).find(".//{*}rtept/{*}name").text == "=1+1"
    assert b"\n'=1+1," in route_csv.write(odd)
    assert png.write(odd).startswith(b"\x89PNG")
    for read, writer in ((read_slocum, slocum), (read_seaglider, seaglider)):
        np.testing.assert_allclose(read(writer.write(odd)), places(odd.route.waypoints[1:]))
        assert max(map(len, writer.write(odd).splitlines())) < 100


@pytest.mark.parametrize("glider", [slocum, seaglider])
def test_a_gliders_file_says_that_surface_currents_stand_for_the_dive(planned, glider):
    assert b"no depth levels" in glider.write(planned)
