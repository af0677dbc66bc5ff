import pytest

from oceanahead.errors import InvalidInput
from oceanahead.ocean.options import parse_options
from oceanahead.routing.options import RouteOptions


@pytest.mark.parametrize("goal", [{"lat": True, "lon": 20}, [10, False]])
def test_true_and_false_are_no_degrees(goal):
    with pytest.raises(InvalidInput, match=r"waypoints\.1: give lat and lon as numbers"):
        parse_options(RouteOptions, {"waypoints": [(10, 20), goal]})
