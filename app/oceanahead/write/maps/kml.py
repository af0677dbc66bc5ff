"""KML for Google Earth, with the same features as the GeoJSON."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

import shapely
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from oceanahead.ocean.comparison import Comparison
from oceanahead.ocean.outlook import ChartedOutlook, GeoJson
from oceanahead.write.maps.geojson import features
from oceanahead.write.maps.wording import headline
from oceanahead.write.routes.kml import add, as_text

_LINE_COLOUR, _AREA_COLOUR = "ff00a5ff", "4000a5ff"  # Alpha, blue, green, red.


def write(result: ChartedOutlook | Comparison, options: object = None) -> bytes:
    answer = result.answer if isinstance(result, ChartedOutlook) else result
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    description = "\n".join(map(as_text, [*headline(answer), *answer.notes]))
    document = add(root, "Document", name=f"OceanAhead {type(answer).__name__.lower()}", description=description)
    style = SubElement(document, "Style", id="shape")
    add(style, "LineStyle", color=_LINE_COLOUR, width="2")
    add(style, "PolyStyle", color=_AREA_COLOUR)
    for each in features(result):
        properties = each["properties"]
        placemark = add(
            document, "Placemark", name=properties["name"], description=_described(properties), styleUrl="#shape"
        )
        parts = SubElement(placemark, "MultiGeometry")
        for part in shapely.get_parts(shape(each["geometry"])):
            _add_geometry(parts, part)
    indent(root)
    written: bytes = tostring(root, "utf-8", xml_declaration=True)
    return written


def _described(properties: GeoJson) -> str:
    if "area_km2" in properties:
        return f"{properties['area_km2']:,.0f} km² at {properties['time']}"
    currents = {"glider": properties, **properties["forecasts"]} if "forecasts" in properties else {}
    return "\n".join(
        f"{as_text(name)}: u {each['u']:.3f}, v {each['v']:.3f} m/s" for name, each in currents.items() if each
    )


def _add_geometry(parent: Element, geometry: BaseGeometry) -> None:
    if isinstance(geometry, shapely.Polygon):
        polygon = SubElement(parent, "Polygon")
        for ring in shapely.get_rings(geometry):
            side = "innerBoundaryIs" if len(polygon) else "outerBoundaryIs"
            add(SubElement(polygon, side), "LinearRing", coordinates=_coordinates(ring))
    else:
        add(parent, geometry.geom_type, coordinates=_coordinates(geometry))


def _coordinates(geometry: BaseGeometry) -> str:
    return " ".join(f"{lon:.6f},{lat:.6f},0" for lon, lat in shapely.get_coordinates(geometry))
