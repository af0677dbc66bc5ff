"""A picture of a drift or a reach, over the currents at its start."""

import numpy as np
import shapely
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.patches import Patch, PathPatch
from shapely.geometry import shape

from oceanahead.ocean.areas import Area
from oceanahead.ocean.axes import wrap_longitude
from oceanahead.ocean.outlook import ChartedOutlook, Drift, GeoJson
from oceanahead.write.maps.wording import headline
from oceanahead.write.plotting import figure, set_title, to_png
from oceanahead.write.routes.png import KEEP_OUT, TRACK, draw_currents, outlines


def write(result: ChartedOutlook, options: object = None) -> bytes:
    answer = result.answer
    path = answer.track if isinstance(answer, Drift) else (answer.start,)
    track = np.array([(point.lon, point.lat) for point in path])
    areas = {each["properties"]["name"]: _polygons(each) for each in answer.areas["features"]}
    extent = np.concatenate([track, *(polygon[0] for area in areas.values() for polygon in area)])
    for points in (track, extent):
        points[:, 0] = path[0].lon + wrap_longitude(points[:, 0] - path[0].lon)

    drawn = figure(9, 7.5)
    axes = drawn.subplots()
    shown = draw_currents(axes, result.currents, path[0].time, extent)
    limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
    handles: list[Artist] = [
        *axes.plot(*track[0], "o", color="black", markerfacecolor="white", label="Start", zorder=4)
    ]
    if len(track) > 1:
        handles += axes.plot(*track.T, color=TRACK, linewidth=2.5, label="Track", zorder=3)
    colours = colormaps["inferno"](np.linspace(0.2, 0.7, len(areas)))
    for (name, area), colour in zip(areas.items(), colours, strict=True):
        style = {"edgecolor": colour, "facecolor": (colour, 0.3 / len(areas)), "linewidth": 1.5}
        if area:
            axes.add_artist(PathPatch(outlines(area), **style))
        handles.append(Patch(label=name, **style))
    if result.keep_out:
        axes.add_artist(PathPatch(outlines(result.keep_out), edgecolor=KEEP_OUT, fill=False, hatch="//"))
        handles.append(Patch(label="Keep out", edgecolor=KEEP_OUT, fill=False, hatch="//"))
    axes.set(**limits)
    drawn.legend(handles=handles, loc="outside lower center", ncols=8, frameon=False, fontsize=8)
    lines = [part for line in headline(answer) for part in line.replace(": ", ":\n").split("\n")]
    set_title(axes, "\n".join([*lines, f"Currents at {shown}. Not a nautical chart."]))
    return to_png(drawn)


def _polygons(feature: GeoJson) -> list[Area]:
    parts = shapely.get_parts(shape(feature["geometry"]))
    return [tuple(shapely.get_coordinates(ring) for ring in shapely.get_rings(part)) for part in parts]
