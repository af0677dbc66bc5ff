"""The track of a section, from a route's file in any format that routes are written in."""

import re
from html.parser import HTMLParser
from typing import Any

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.ocean.limits import MIB
from oceanahead.read import axes, json, names
from oceanahead.read.options import ReadOptions
from oceanahead.read.routes import read_glider_file
from oceanahead.read.source import Source

LARGEST_FILE = 4 * MIB

Place = dict[str, Any]
"""`lat` and `lon`, not yet checked."""


def read_line(source: Source) -> list[Place]:
    """A route's waypoints; from a file with no route in it, its first line, or else its points."""
    if len(source.head(LARGEST_FILE + 1)) > LARGEST_FILE:
        raise TooLarge("too_large", f"{source.label} is over {LARGEST_FILE // MIB} MiB, which no route's file is.")
    text = source.read_text().strip()
    try:
        if text.startswith("{"):
            places = _from_json(json.typed(text.encode(), dict[str, Any], source.label))
        elif text.startswith("<") and not text.startswith("<start:"):
            places = _from_xml(text)
        elif re.search(r"(?i)<start:waypoints>|\bgoto=", text):
            places = list(read_glider_file(source).waypoints)
        else:
            places = _from_table(source)
        places = [{"lat": place["lat"], "lon": place["lon"]} for place in places]
    except (KeyError, IndexError, TypeError, AttributeError):
        places = []
    if len(places) < 2:
        raise InvalidInput("bad_track", f"{source.label} holds no route or line of two or more positions.")
    return places


def _from_json(document: dict[str, Any]) -> list[Place]:
    if "waypoints" in document:
        return list(document["waypoints"])
    features = sorted(document.get("features", [document]), key=lambda one: _name_of(one) != "legs")
    shapes = [feature.get("geometry") or feature for feature in features]
    line = next((shape for shape in shapes if shape["type"] in ("LineString", "MultiLineString")), None)
    if line is None:
        points = [shape["coordinates"] for shape in shapes if shape["type"] == "Point"]
    elif line["type"] == "LineString":
        points = line["coordinates"]
    else:  # A line that crosses the dateline comes in parts.
        points = [point for part in line["coordinates"] for point in part]
    return [{"lat": point[1], "lon": point[0]} for point in points]


def _name_of(feature: dict[str, Any]) -> object:
    return (feature.get("properties") or {}).get("name")


class _Marks(HTMLParser):
    """Gathers GPX's points and KML's coordinates. Unlike an XML parser, it expands no entities."""

    def __init__(self) -> None:
        super().__init__()
        self.gpx: dict[str, list[Place]] = {"rtept": [], "trkpt": [], "wpt": []}
        self.kml: list[list[Place]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in self.gpx:
            self.gpx[tag].append(dict(attrs))

    def handle_data(self, data: str) -> None:
        if self.lasttag == "coordinates" and data.strip():
            points = [point.split(",") for point in data.split()]
            self.kml.append([{"lat": point[1], "lon": point[0]} for point in points])


def _from_xml(text: str) -> list[Place]:
    marks = _Marks()
    marks.feed(text)
    # A route's KML has its flown track and then its legs, which are the shorter list.
    lines = sorted((line for line in marks.kml if len(line) > 1), key=len)
    return next(filter(None, [*marks.gpx.values(), *lines]), [point for line in marks.kml for point in line])


def _from_table(source: Source) -> list[Place]:
    from oceanahead.read import columns  # It loads pandas.

    as_it_is = ReadOptions()
    contents = columns.contents_of(columns.table_of(source, as_it_is), as_it_is)
    found = [names.find(axis, contents.offered) or "" for axis in ("lat", "lon")]
    lats, lons = (axes.degrees(contents, contents.variables[name]).values.ravel().tolist() for name in found)
    return [{"lat": lat, "lon": lon} for lat, lon in zip(lats, lons, strict=True)]
