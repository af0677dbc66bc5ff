"""A mission in any format of a route. A glider's file gets only the next waypoints."""

from typing import TYPE_CHECKING

from oceanahead.write.formats import Format
from oceanahead.write.routes.formats import ROUTE_FORMATS

if TYPE_CHECKING:
    from oceanahead.ocean.mission import ChartedMission

GLIDER_FORMATS = (ROUTE_FORMATS["slocum"], ROUTE_FORMATS["seaglider"])


def write_mission(mission: "ChartedMission", chosen: Format) -> bytes:
    return chosen.write(mission.next_file if chosen in GLIDER_FORMATS else mission.whole, None)
