"""Made-up gliders, and their logs as each make writes them."""

import struct
from datetime import datetime, timedelta

import numpy as np

from oceanahead.ocean.field import Field

T0 = datetime(2024, 3, 1)
METRES = 111_195.0


def at(hours):
    return T0 + timedelta(hours=float(hours))


def stamp(hours):
    return f"{at(hours):%Y-%m-%dT%H:%M:%SZ}"


def dives(count, current=0j, own=0.3 + 0j, start=(0.0, 10.0), hours=4.0, first=0.0):
    """A glider at velocity `own` through the water. `current` is a complex number, or a function of hours."""
    lat, lon = start
    rows = []
    for dive in range(count):
        begins = first + dive * hours
        mean = complex(np.mean(current(np.linspace(begins, begins + hours, 49))) if callable(current) else current)
        moved = (mean + own) * hours * 3600 / METRES
        lat, lon = lat + moved.imag, lon + moved.real / float(np.cos(np.radians(lat)))
        row = {"start": stamp(begins), "time": stamp(begins + hours), "lat": lat, "lon": lon}
        rows.append(row | {"u": mean.real, "v": mean.imag})
    return rows


def tide(hours, amplitude=0.4):
    return amplitude * np.cos(2 * np.pi * hours / 12.4206) + 0j


def sea(current=0j, days=12, lat=(-1, 1), lon=(9, 12), step=0.1):
    """Daily means of a uniform current, from `T0`."""
    lat, lon = (np.arange(low, high + step / 2, step) for low, high in (lat, lon))
    u, v = (np.full((days, len(lat), len(lon)), part, np.float32) for part in (current.real, current.imag))
    return Field.of(u=u, v=v, lat=lat, lon=lon, time=np.datetime64(T0, "s") + np.arange(days) * np.timedelta64(1, "D"))


def ddmm(degrees):
    whole, minutes = divmod(abs(degrees) * 60, 60)
    return float(np.copysign(100 * whole + minutes, degrees))


def dialog(hours, lat, lon, u, v, name="ruby", fix_age=60.0, current_age=65.0, variation=0.0):
    lines = [
        f"Vehicle Name: {name}",
        f"Curr Time: {at(hours).ctime()} MT:  169339",
        "DR  Location:  1111.111 N 2222.222 E measured     1.812 secs ago",
        "GPS TooFar:   69696969.000 N 69696969.000 E measured     1e+308 secs ago",
        "GPS Invalid :  1111.111 N 2222.222 E measured    154.415 secs ago",
        f"GPS Location:  {ddmm(lat):.3f} N {ddmm(lon):.3f} E measured     {fix_age:g} secs ago",
        "   sensor:m_battery(volts)=15.2327964879377         51.99 secs ago",
        f"   sensor:m_water_vx(m/s)={u}        {current_age:g} secs ago",
        f"   sensor:m_water_vy(m/s)={v}        {current_age:g} secs ago",
    ]
    if variation is not None:
        lines.append(f"   sensor:m_gps_mag_var(rad)={variation}        60 secs ago")
    return "\r\n".join(lines) + "\r\n"


SENSORS = {
    "m_depth": "f",
    "m_gps_lat": "d",
    "m_gps_lon": "d",
    "m_present_time": "d",
    "m_water_vx": "f",
    "m_water_vy": "f",
}
CACHE = "s: F 0 -1 1 c_unused bool\n" + "".join(
    f"s: T {index + 1} {index} {struct.calcsize(kind)} {name} x\n" for index, (name, kind) in enumerate(SENSORS.items())
)


def slocum_binary(cycles, order=">", listed=False, name="ruby"):
    """Each cycle holds the sensors that it updates."""
    header = (
        f"dbd_label:    DBD(dinkum_binary_data)file\nencoding_ver:    5\nfull_filename:    {name}-2024-060-0-1\n"
        f"sensors_per_cycle:    {len(SENSORS)}\nsensor_list_crc:    0A1B2C3D\nsensor_list_factored:    {1 - listed}\n"
    )
    content = (header + CACHE * listed).encode() + b"sa" + struct.pack(f"{order}hfd", 0x1234, 123.456, 123456789.12345)
    for cycle in cycles:
        states = sum(2 << 14 - 2 * index for index, sensor in enumerate(SENSORS) if sensor in cycle)
        values = (struct.pack(order + kind, cycle[sensor]) for sensor, kind in SENSORS.items() if sensor in cycle)
        content += b"d" + states.to_bytes(2) + b"".join(values)
    return content + b"X"
