"""Profiles as a table: a row for each time and depth."""

from io import BytesIO

from oceanahead.ocean.casts import own_positions
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.profiles import ProfileForecast, Profiles
from oceanahead.ocean.times import stamps
from oceanahead.write.profiles import text


def write(profiles: Profiles | ProfileForecast, options: object = None) -> bytes:
    """A row for each time and depth. It holds only numbers and times, so a spreadsheet runs nothing."""
    columns = {"sound_speed": profiles.sound_speed}
    if isinstance(profiles, ProfileForecast) and profiles.sound_speed_std is not None:
        columns["sound_speed_std"] = profiles.sound_speed_std
    if isinstance(profiles, ProfileForecast) and profiles.sound_speed_members is not None:
        columns |= {f"member_{number}": member for number, member in enumerate(profiles.sound_speed_members, 1)}
    size = (30 + 5 * len(columns)) * profiles.sound_speed.size
    check_decoded_size(size, "This CSV file", "Ask for a larger depth_step.")
    is_forecast = isinstance(profiles, ProfileForecast)
    places = _places(profiles)
    header = ["time", *["step"] * is_forecast, *("lat", "lon")[: len(places[0])], "depth", *columns]
    file = BytesIO()
    file.write(text.lines([",".join(header)]))
    for step, (stamp, place) in enumerate(zip(stamps(profiles.time), places, strict=True)):
        when = f"{stamp},{step + 1}" if is_forecast else stamp
        row = ",".join([when, *(f"{degrees:.10g}" for degrees in place), "{:.10g}", *["{:.4f}"] * len(columns)])
        for rows in text.table(f"{row}\n", profiles.depth, *(values[step] for values in columns.values())):
            file.write(rows.replace(b"nan", b""))
    return file.getvalue()


def _places(profiles: Profiles | ProfileForecast) -> list[list[float]]:
    """Each profile's latitude and longitude; empty if they are unknown."""
    if isinstance(profiles, Profiles) and (positions := own_positions(profiles)) is not None:
        return list(positions.tolist())
    return [[] if profiles.lat is None or profiles.lon is None else [profiles.lat, profiles.lon]] * len(profiles.time)
