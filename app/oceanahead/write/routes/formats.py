"""The formats that routes are written in."""

from oceanahead.write.formats import CSV, JSON, PNG, TEXT, Format

ROUTE_FORMATS = {
    "json": Format(JSON, ".json", "routes.json:write", "route.json"),
    "geojson": Format("application/geo+json", ".geojson", "routes.geojson:write", "route.geojson"),
    "kml": Format("application/vnd.google-earth.kml+xml", ".kml", "routes.kml:write", "route.kml"),
    "gpx": Format("application/gpx+xml", ".gpx", "routes.gpx:write", "route.gpx"),
    "csv": Format(CSV, ".csv", "routes.csv:write", "route.csv"),
    "slocum": Format(TEXT, ".ma", "routes.slocum:write", "goto_l10.ma"),
    "seaglider": Format(TEXT, ".targets", "routes.seaglider:write", "targets"),
    "png": Format(PNG, ".png", "routes.png:write", "route.png"),
}
