"""Every real profiler file against its own columns, which are picked here by number."""

import re
import sqlite3
from contextlib import closing
from typing import NamedTuple

import gsw
import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose

from oceanahead.ocean.casts import unstack
from oceanahead.read.inputs import read_profiles
from oceanahead.read.options import ReadOptions


class Own(NamedTuple):
    file: str
    time: str
    position: tuple[float, float] | None
    deepest: float
    columns: tuple[int, int] | None = None
    """Of depth or pressure, and of sound speed, where a date and a time count as two."""
    metres_for_one: float = 1
    air: float = 0


SEA = 0.992
FILES = [
    Own("aml/025485_2019-04-11_18-25-00.csv", "2019-04-11T18:25:00", (43.0733, -70.7107), 9.2, (3, 2), SEA),
    Own("aml/030454_2018-04-14_00-22-07.csv", "2018-04-14T00:22:07", (27.6796, -82.8627), 9.4, (3, 2), SEA),
    Own("aml/aml_log_2020-06-23_00-06-53.aml", "2020-06-23T00:06:53", (48.6845, -123.4975), 78, (5, 4), SEA),
    Own("aml/aml_log_2024-04-07_20-39-17.aml", "2024-04-07T20:39:17", (46.0147, -66.63), 0.17, (14, 9)),
    Own("aoml/WTDH_20170130215300_N01_XBT.txt", "2017-01-30T21:53:00", (-0.216, -166.228), 902),
    Own("castaway/_10G100412_20111106_203824.csv", "2011-11-06T20:38:24", (43.0882, -70.939), 8.1, (1, 6)),
    Own("hypack/20190819_SV_1549_D.vel", "2019-08-19T15:47:00", (37.9989, -122.4163), 54.2, (0, 1)),
    Own("mvp/MVP_2017-05-20_220137.s12", "2017-05-20T22:01:42", (47.8637, -122.4022), 135.2, (0, 1)),
    Own("mvp/MVP_2018-05-01_185023.raw", "2018-05-01T18:50:27", (54.8027, -134.4169), 227.1, (0, 1), 0.99),
    Own("mvp/MVP_2018-05-01_185023.s12", "2018-05-01T18:50:27", (54.8027, -134.4168), 227.1, (0, 1)),
    Own("mvp/MVP_DN157_BL_0001.m1", "2022-06-06T00:25:24", (29.702, -93.3151), 7.4, (0, 2), 1.008),
    Own("mvp/SVEA SAT Test FW_0013_xedited.s10", "2019-06-18T16:19:09", (42.2052, -8.8605), 40.9, (0, 1)),
    Own("mvp/_mvp_2017-07-23_150833.m1", "2017-07-23T15:08:37", (50.776, -8.0802), 94.1, (1, 2)),
    Own("oceanscience/PS118_3-1_down.asc", "2019-02-21T22:14:27", (-63.42, -56.615), 578),
    Own("rbr/060130_20150904_1159.rsk", "2015-09-04T15:32:12", None, 449),
    Own("rbr/OXR20201007_RBR_1106_027_data.txt", "2020-11-06T11:07:32", None, 313, (12, 14)),
    Own("seaandsun/1608240753.TOB", "2016-08-24T07:53:13", (54.3387, 11.6913), 25.1, (1, 6), 1.003),
    Own("seabird/_SBE19Plus_PCTSDSv_2013_192_183432.cnv", "2013-07-11T18:34:32", None, 8.77, (0, 5), 1.014),
    Own("seabird/ctd_with_psi.cnv", "2003-10-15T11:38:38", (44.6843, -63.6439), 43.8),
    Own("sippican/S2_00174.EDF", "2007-11-08T06:43:11", (19.52, -153.9753), 2000, (0, 1)),
    Own("sippican/T5_00002_oldsippicansoft.EDF", "2017-07-14T16:40:45", (22.9937, -17.1936), 487, (0, 2)),
    Own("sippican/T5_00003.EDF", "2011-03-22T07:31:24", (42.785, 5.7339), 1830, (2, 4)),
    Own("sippican/T7_09102018_newsippicansoft.edf", "2018-10-08T22:41:14", (37.1721, -1.6989), 1142, (2, 4)),
    Own("sippican/TD_00822.EDF", "2011-12-04T16:42:18", (-9.1515, -169.198), 760, (0, 2)),
    Own("sippican/XBT Fast Deep 20170710194204.edf", "2017-07-10T19:42:04", (25.7051, -157.0215), 1000, (2, 4)),
    Own("sippican/_C3_00172.EDF", "2012-10-21T01:39:22", (71.6978, -155.0925), 171, (0, 4)),
    Own("sippican/_T0_00005.EDF", "2011-10-16T09:14:43", None, 200, (2, 4)),
    Own("sonardyne/_Demo1.pro", "2002-08-07T12:30:00", None, 464.4, (0, 1)),
    Own("turo/drop002.nc", "2016-02-11T05:47:47", (-42.1713, 106.0766), 1100),
    Own("valeport/24122017_FILE1.000", "2017-12-24T00:52:22", None, 1324, (3, 2), 0.99),
    Own("valeport/FILE16.000", "2012-05-05T14:21:58", None, 38.6, (3, 2), SEA, air=9.8),
    Own("valeport/FILE2.000", "2016-04-05T16:28:42", None, 6, (3, 2), 1.017),
    # Its header says 18:57, and it lay on deck until 20:20.
    Own("valeport/MIDAS_SVP_sample.vpd", "2021-12-24T20:20:09", None, 34.9, (2, 3)),
    Own("valeport/VL_68630_190312155825.vp2", "2019-03-12T15:58:25", (38.3322, -76.4577), 3.75, (3, 4), 1.014),
    Own("valeport/VL_70931_250225122147.vp2", "2025-02-25T12:21:47", (-43.5463, 147.991), 334, (2, 7)),
    Own("valeport/_V000007.TXT", "2016-07-18T20:53:53", None, 45.6, (0, 2), 1.014),
    Own("valeport/_V000056.TXT", "2013-06-05T08:10:41", None, 40.6, (0, 2)),
]


def columns(path, *numbers):
    rows = [re.split(r"[,\s]+", line.strip()) for line in path.read_text("latin-1").split("\n")]
    rows[0] = rows[0][7:] if rows[0][0].startswith("$MV") else rows[0]
    picked = [[row[at] for at in numbers] for row in rows if len(row) > max(numbers) and re.match(r"-?\d", row[0])]
    return np.array([row for row in picked if all(re.fullmatch(r"-?\d+\.\d+", cell) for cell in row)], float).T


def by_teos10(pressure, temperature, salinity, lat):
    return -gsw.z_from_p(pressure, lat), gsw.sound_speed_t_exact(gsw.SR_from_SP(salinity), temperature, pressure)


def own_values(path, own):
    """Depths and speeds: the file's, or by TEOS-10 from its columns where it gives no speed."""
    if own.columns:
        vertical, speed = columns(path, *own.columns)
        return (vertical - own.air) * own.metres_for_one, speed
    if path.suffix == ".nc":
        with xr.open_dataset(path) as drop:
            return drop.depth.values, drop.derivedSoundSpeed.values.ravel()
    if path.suffix == ".rsk":
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
            query = "SELECT channel01, channel02, channel03 - 10.1325 FROM data"
            conductivity, temperature, pressure = np.array(database.execute(query).fetchall()).T
        return by_teos10(pressure, temperature, gsw.SP_from_C(conductivity, temperature, pressure), 45)
    if path.suffix == ".asc":
        conductivity, temperature, pressure = columns(path, 1, 2, 3)
        return by_teos10(pressure, temperature, gsw.SP_from_C(10 * conductivity, temperature, pressure), -63)
    depth, temperature, *salinity = columns(path, *((3, 4, 5) if path.suffix == ".cnv" else (0, 1)))
    return by_teos10(gsw.p_from_z(-depth, own.position[0]), temperature, *salinity or [35.0], own.position[0])


def test_the_table_has_every_file(real_data):
    folder = real_data / "files" / "instruments"
    assert {own.file for own in FILES} == {str(path.relative_to(folder)) for path in folder.glob("*/*")}


@pytest.mark.parametrize("own", FILES, ids=lambda own: own.file)
def test_a_file_gives_its_own_time_position_depths_and_speeds(real_data, own):
    path = real_data / "files" / "instruments" / own.file
    given = (45, -60) if path.suffix == ".rsk" else None
    (cast,) = unstack(read_profiles(path, ReadOptions(position=given, prefer_measured=True)))
    assert str(cast.time) == own.time
    assert (cast.lat, cast.lon) == pytest.approx(own.position or given or (None, None), abs=1e-4)
    assert cast.depth[0] < 6
    assert cast.depth[-1] == pytest.approx(own.deepest, rel=0.003, abs=0.05)

    depth, speed = own_values(path, own)
    known = np.isfinite(cast.sound_speed)
    assert known.mean() > 0.95
    # Each speed is one that the file has at that depth, or the mean of some. SEAS's depends on the salinity.
    slack = 1 if "aoml" in own.file else 0.05
    for level, value in zip(cast.depth[known], cast.sound_speed[known], strict=True):
        there = speed[(abs(depth - level) <= 0.11 + 0.005 * level) & (speed > 1350)]
        assert there.min() - slack <= value <= there.max() + slack, level


def test_an_xbt_in_the_mediterranean_gets_its_salt(real_data):
    path = real_data / "files" / "instruments" / "sippican" / "T5_00003.EDF"
    profiles = read_profiles(path, ReadOptions())
    depth, temperature = columns(path, 2, 3)
    _, speed = by_teos10(gsw.p_from_z(-depth, 43), temperature, 38.45, 43)
    deep = profiles.depth > 200
    assert_allclose(profiles.sound_speed[0, deep], np.interp(profiles.depth[deep], depth, speed), atol=0.4)


@pytest.mark.parametrize("dive", range(10, 14))
def test_a_seaglider_file_is_a_dive_and_a_climb(real_data, dive):
    path = real_data / "files" / "gliders" / "seaglider" / f"p24900{dive}.nc"
    casts = unstack(read_profiles(path, ReadOptions()))
    with xr.open_dataset(path, decode_timedelta=False) as file:
        turn = int(file.ctd_depth.argmax("ctd_data_point"))
        for cast, leg in zip(casts, (slice(turn + 1), slice(None, turn, -1)), strict=True):
            own = file.isel(ctd_data_point=leg)
            assert own.ctd_time.min() < cast.time < own.ctd_time.max()
            assert own.latitude.min() <= cast.lat <= own.latitude.max()
            assert own.longitude.min() <= cast.lon <= own.longitude.max()
            assert cast.depth[-1] == pytest.approx(float(own.ctd_depth.max()), rel=0.01)
            apart = abs(cast.sound_speed - np.interp(cast.depth, own.ctd_depth, own.sound_velocity))
            assert np.nanmedian(apart) < 0.3
