"""CARIS `.svp`: any number of casts, each with its time and position."""

from io import BytesIO

from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.write.profiles import text


def write(forecast: ProfileForecast, options: object = None) -> bytes:
    """Every step is a section."""
    lat, lon = text.stated_position(forecast, "An .svp file")
    check_decoded_size(30 * forecast.sound_speed.size, "This .svp file", "Ask for a larger depth_step.")
    rows = text.spaced(forecast.depth, 2)
    file = BytesIO()
    file.write(b"[SVP_VERSION_2]\r\nforecast.svp\r\n")
    for time, speed in zip(forecast.time.tolist(), forecast.sound_speed, strict=True):
        file.write(f"Section {time:%Y-%j %H:%M:%S} {_sexagesimal(lat, 2)} {_sexagesimal(lon, 3)}\r\n".encode())
        file.writelines(text.table("{:.2f} {:.2f}\r\n", forecast.depth[rows], speed[rows]))
    return file.getvalue()


def _sexagesimal(angle: float, digits: int) -> str:
    """Rounded once, as a whole, so that seconds never print as 60."""
    total = round(abs(angle) * 360_000)
    minutes, hundredths = divmod(total, 6000)
    return f"{'-' * (angle < 0 < total)}{minutes // 60:0{digits}}:{minutes % 60:02}:{hundredths / 100:05.2f}"
