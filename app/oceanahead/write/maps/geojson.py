"""GeoJSON: the areas and the track of a drift or a reach, or a point for each dive of a comparison."""

from dataclasses import asdict, fields

from oceanahead.ocean.comparison import Comparison, Dive
from oceanahead.ocean.outlook import ChartedOutlook, Drift, GeoJson, Position
from oceanahead.write.routes.geojson import feature, line
from oceanahead.write.routes.json import encode
from oceanahead.write.routes.wording import stamp


def write(result: ChartedOutlook | Comparison, options: object = None) -> bytes:
    return encode({"type": "FeatureCollection", "features": features(result)})


def features(result: ChartedOutlook | Comparison) -> list[GeoJson]:
    """Each has a `name`. The largest area comes first, so that a map draws the others on top."""
    if isinstance(result, Comparison):
        dives = [feature(_point(dive), {"name": stamp(dive.time), **asdict(dive)}) for dive in result.dives]
        track = {"name": "track", "scores": result.scores, "notes": result.notes}
        return [feature(line(result.dives), track), *dives] if len(dives) > 1 else dives
    answer = result.answer
    figures = {f.name: getattr(answer, f.name) for f in fields(answer) if f.name not in ("areas", "track", "start")}
    start = answer.track[0] if isinstance(answer, Drift) else answer.start
    found = [*answer.areas["features"][::-1], feature(_point(start), {"name": "start", "time": start.time, **figures})]
    if isinstance(answer, Drift) and len(answer.track) > 1:
        found.append(feature(line(answer.track), {"name": "track"}))
    return found


def _point(place: Position | Dive) -> GeoJson:
    return {"type": "Point", "coordinates": [place.lon, place.lat]}
