"""The formats that drift, reach and comparisons are written in."""

from oceanahead.write.formats import JSON, PNG, Format


def _formats(name: str, picture: str) -> dict[str, Format]:
    return {
        "json": Format(JSON, ".json", "maps.json:write", f"{name}.json"),
        "geojson": Format("application/geo+json", ".geojson", "maps.geojson:write", f"{name}.geojson"),
        "kml": Format("application/vnd.google-earth.kml+xml", ".kml", "maps.kml:write", f"{name}.kml"),
        "png": Format(PNG, ".png", f"maps.{picture}:write", f"{name}.png"),
    }


DRIFT_FORMATS = _formats("drift", "outlook_png")
REACH_FORMATS = _formats("reach", "outlook_png")
COMPARE_FORMATS = _formats("compare", "comparison_png")
