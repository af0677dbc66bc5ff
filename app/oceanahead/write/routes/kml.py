"""KML for Google Earth: the track, the legs, and a placemark for each waypoint."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from oceanahead.ocean.route import ChartedRoute, Located
from oceanahead.write.routes.wording import headline, printable, stamp

_TRACK_COLOUR, _LEG_COLOUR = "ff00a5ff", "ffffffff"  # Alpha, blue, green, red.


def write(planned: ChartedRoute, options: object = None) -> bytes:
    route = planned.route
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = add(root, "Document", name="OceanAhead route")
    SubElement(document, "description").text = "\n".join([*headline(route), *map(as_text, route.notes)])
    for name, points, colour in (("track", route.track, _TRACK_COLOUR), ("legs", route.waypoints, _LEG_COLOUR)):
        placemark = add(document, "Placemark", name=name)
        add(SubElement(placemark, "Style"), "LineStyle", color=colour, width="2")
        add(placemark, "LineString", tessellate="1", coordinates=coordinates_of(points))
    for point in route.waypoints:
        placemark = add(document, "Placemark", name=as_text(point.name), description=stamp(point.time))
        add(placemark, "Point", coordinates=coordinates_of([point]))
    indent(root)
    written: bytes = tostring(root, "utf-8", xml_declaration=True)
    return written


def as_text(words: str) -> str:
    """Viewers read names and descriptions as HTML, and these may quote a user."""
    return printable(words).replace("&", "&amp;").replace("<", "&lt;")


def add(parent: Element, tag: str, **children: str) -> Element:
    element = SubElement(parent, tag)
    for child, text in children.items():
        SubElement(element, child).text = text
    return element


def coordinates_of(points: Sequence[Located]) -> str:
    return " ".join(f"{point.lon:.7f},{point.lat:.7f},0" for point in points)
