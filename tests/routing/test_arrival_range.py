import re
from datetime import timedelta

import numpy as np
import pytest

from benchmarks.route_cases import field_of
from tests.routing.support import route, still
from tests.support import changed


def uncertain(field, std):
    spread = np.broadcast_to(std, field.u.shape).astype(np.float32)
    return changed(field, u_std=spread, v_std=spread)


def width(planned):
    return (planned.arrival_latest - planned.arrival_earliest) / timedelta(hours=planned.duration_hours)


def test_there_is_no_range_without_an_error():
    planned = route(field_of(still))
    assert (planned.arrival_earliest, planned.arrival_latest, planned.failure_share) == (None, None, None)
    assert width(route(uncertain(field_of(still), 0))) == 0


def test_over_a_short_trip_the_range_is_that_of_one_constant_error():
    field = uncertain(field_of(still), 0.02)
    planned = route(field, [(0, 0), (0, 0.03)])
    assert width(planned) == pytest.approx(2 * 1.2816 * 0.02 / 0.3, rel=0.15)
    assert planned.arrival_earliest < planned.arrival < planned.arrival_latest
    assert planned.failure_share == 0
    assert route(field, [(0, 0), (0, 0.03)]) == planned


def test_errors_are_correlated_so_a_long_trip_averages_out_only_some():
    field = uncertain(field_of(still, reach=3), 0.02)
    short, long = (width(route(field, [(0, -reach), (0, reach)])) for reach in (0.015, 2.5))
    assert 0.25 * short < long < 0.6 * short


def test_an_error_that_is_not_stated_is_not_taken_as_none():
    std = np.where(np.arange(10) == 9, 0.02, np.nan)[:, None, None]
    assert route(uncertain(field_of(still), std)) == route(uncertain(field_of(still), 0.02))


def test_draws_that_do_not_arrive_are_counted():
    planned = route(uncertain(field_of(lambda day, y, x: (-0.25, 0)), 0.05), [(0, 0), (0, 0.02)])
    # It is three times as late if the error takes away 2/3 of the 0.05 m/s that it gains: 25% of a normal.
    assert 0.2 < planned.failure_share < 0.45
    assert any("does not arrive" in note for note in planned.notes)


def test_a_plan_that_would_often_fail_gives_way_to_a_safer_one():
    jet = field_of(lambda day, y, x: (0, 0.5 * (abs(x - 0.4) < 0.22)))
    ends = [(0, -0.3), (0, 0.4)]
    quickest, safer = route(jet, ends), route(uncertain(jet, 0.06), ends)
    note = next(note for note in safer.notes if "more surely" in note)
    assert f"{quickest.duration_hours:.1f} h" in note
    assert safer.failure_share <= int(re.search(r"fail in (\d+)%", note)[1]) / 100 - 0.04
    assert safer.failure_share < 0.2
