"""GPX 1.1, for chart plotters: the waypoints as a route, and the flown path as a track."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from oceanahead.ocean.route import ChartedRoute, TrackPoint, Waypoint
from oceanahead.write.routes.wording import headline, printable

_NAME = "OceanAhead route"


def write(planned: ChartedRoute, options: object = None) -> bytes:
    route = planned.route
    root = Element("gpx", version="1.1", creator="OceanAhead", xmlns="http://www.topografix.com/GPX/1/1")
    legs, track = SubElement(root, "rte"), SubElement(root, "trk")
    SubElement(legs, "name").text = SubElement(track, "name").text = _NAME
    SubElement(legs, "desc").text = "\n".join([*headline(route), *map(printable, route.warnings)])
    for waypoint in route.waypoints:
        SubElement(_add_point(legs, "rtept", waypoint), "name").text = printable(waypoint.name)
    segment = SubElement(track, "trkseg")
    for point in route.track:
        _add_point(segment, "trkpt", point)
    indent(root)
    written: bytes = tostring(root, "utf-8", xml_declaration=True)
    return written


def _add_point(parent: Element, tag: str, point: Waypoint | TrackPoint) -> Element:
    element = SubElement(parent, tag, lat=f"{point.lat:.7f}", lon=f"{point.lon:.7f}")
    SubElement(element, "time").text = f"{point.time:%Y-%m-%dT%H:%M:%SZ}"
    return element
