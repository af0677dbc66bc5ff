"""CARIS `.svp`: any number of casts, each with its time and position."""

from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.write.profiles import text


def write(forecast: ProfileForecast, options: object = None) -> bytes:
    """Every step is a section."""
    lat, lon = text.stated_position(forecast, "An .svp file")
    check_decoded_size(30 * forecast.sound_speed.size, "This .svp file", "Ask for a larger depth_step.")
    rows = text.spaced(forecast.depth, 2)
    lines = ["[SVP_VERSION_2]", "forecast.svp"]
    for time, speed in zip(forecast.time.tolist(), forecast.sound_speed, strict=True):
        lines.append(f"Section {time:%Y-%j %H:%M:%S} {_sexagesimal(lat, 2)} {_sexagesimal(lon, 3)}")
        lines += map("{:.2f} {:.2f}".format, forecast.depth[rows].tolist(), speed[rows].tolist())
    return "\r\n".join([*lines, ""]).encode()


def _sexagesimal(angle: float, digits: int) -> str:
    """Rounded once, as a whole, so that seconds never print as 60."""
    total = round(abs(angle) * 360_000)
    minutes, hundredths = divmod(total, 6000)
    return f"{'-' * (angle < 0 < total)}{minutes // 60:0{digits}}:{minutes % 60:02}:{hundredths / 100:05.2f}"
