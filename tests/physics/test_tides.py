import numpy as np
import pytest
from utide import ut_constants
from utide.harmonics import FUV

from oceanahead.ocean.times import HOUR
from oceanahead.physics.tides import CONSTITUENTS, EPOCH, inertial_frequency

UTIDE_NAMES = list(ut_constants.const.name)


@pytest.mark.parametrize("name", [name for name in CONSTITUENTS if not name.endswith("n")])
def test_frequency_and_phase_are_utides(name):
    when, row = np.datetime64("2024-03-01T07:00"), np.array([UTIDE_NAMES.index(name)])
    days = np.array([when.item().toordinal() + 7 / 24])
    _, _, theirs = FUV(days, days[0], row, 45.0, [0, 1, 0, 0])
    ours = CONSTITUENTS[name]
    cycles = ours.phase + ours.frequency * ((when - EPOCH) / HOUR) + (ours.amplitude < 0) / 2
    shared_by_species = {1: 0.25, 2: 0}[ours.doodson[0]]
    assert ours.frequency == pytest.approx(ut_constants.const.freq[row[0]], abs=1e-8)
    assert (cycles + shared_by_species - theirs.item() + 0.5) % 1 == pytest.approx(0.5, abs=0.002)


def test_a_free_current_turns_clockwise_once_a_day_at_30_north():
    assert 1 / inertial_frequency(30) == pytest.approx(-23.93, abs=0.01)
