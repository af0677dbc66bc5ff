"""A section as JSON and CSV."""

from io import BytesIO
from typing import Any

from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.section import Section
from oceanahead.ocean.times import stamp
from oceanahead.write import json
from oceanahead.write.profiles import text


def _named(section: Section) -> dict[str, Any]:
    axes = {name: getattr(section, name) for name in ("range", "lat", "lon", "seabed", "depth")}
    when = stamp(section.time)
    return {"model": section.model._asdict(), "time": when, **axes, **section.in_water, "notes": section.notes}


def write_json(section: Section, options: object = None) -> bytes:
    return json.encode(_named(section))


def write_csv(section: Section, options: object = None) -> bytes:
    """A row for each range and each depth in the water."""
    check_decoded_size(50 * section.sound_speed.size, "This CSV file", "Ask for fewer ranges or a larger depth_step.")
    values, when = section.in_water, stamp(section.time)
    file = BytesIO()
    file.write(text.lines([",".join(["time", "range", "lat", "lon", "seabed", "depth", *values])]))
    for index, place in enumerate(zip(section.range, section.lat, section.lon, section.seabed, strict=True)):
        row = "{},{:.4f},{:.6f},{:.6f},{:g},".format(when, *place) + "{:.10g}" + ",{:.4f}" * len(values)
        depths = section.depth[section.depth <= section.seabed[index]]
        file.writelines(text.table(f"{row}\n", depths, *(column[index] for column in values.values())))
    return file.getvalue()
