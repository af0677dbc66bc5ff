"""Tables of surfacings as loggers and decoders really write them."""

import pytest

from oceanahead.errors import InvalidInput
from oceanahead.read.gliders import read_surfacings
from oceanahead.read.gliders.magnetic import MODELLED_NOTE
from oceanahead.read.source import Source

SLOCUM = "time,m_gps_lat,m_gps_lon,m_water_vx,m_water_vy"


def track(header, *rows):
    lines = [header, *(f"2024-03-01T{2 * index:02}:00Z,{row}" for index, row in enumerate(rows))]
    return read_surfacings([Source("log.csv", "\n".join(lines).encode())])


def test_zeros_are_no_fix():
    read = track("time,lat,lon", "44.6,-124.3", "44.61,-124.3", "44.62,-124.3", "0,0", "0,0")
    assert read.lat.tolist() == pytest.approx([44.6, 44.61, 44.62])


def test_decimal_degrees_under_a_slocums_names_are_refused():
    with pytest.raises(InvalidInput, match="decimal degrees"):
        track(SLOCUM, "44.65,-124.30,0.1,0.2", "44.66,-124.32,0.1,0.2")


@pytest.mark.parametrize(
    ("header", "more"), [("time,lat,lon,u,v,units", ",knots"), ("# Units: knots\ntime,lat,lon,u,v", "")]
)
def test_units_beside_the_header_are_used(header, more):
    read = track(header, f"44.65,-124.30,0.4,0.2{more}", f"44.66,-124.32,0.4,0.2{more}")
    assert read.u[-1] == pytest.approx(0.4 * 1852 / 3600)


def test_a_variation_of_zero_is_one_not_yet_known():
    read = track(f"{SLOCUM},m_gps_mag_var", "4439.0,-12418.0,0,0.3,0", "4439.5,-12418.5,0,0.3,0")
    assert read.u[-1] == pytest.approx(0.078, abs=0.005)  # Magnetic north is 15° east off Oregon.
    assert MODELLED_NOTE in read.notes
