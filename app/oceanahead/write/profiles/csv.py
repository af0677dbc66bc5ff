"""Profiles as a table: a row for each time and depth."""

from oceanahead.ocean.casts import own_positions
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.profiles import ProfileForecast, Profiles
from oceanahead.ocean.times import stamps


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
    lines = [",".join(["time", *["step"] * is_forecast, *("lat", "lon")[: len(places[0])], "depth", *columns])]
    depths = [f"{depth:.10g}" for depth in profiles.depth.tolist()]
    for step, (stamp, place) in enumerate(zip(stamps(profiles.time), places, strict=True)):
        when = f"{stamp},{step + 1}" if is_forecast else stamp
        row = ",".join([when, *(f"{degrees:.10g}" for degrees in place), "{}", *["{:.4f}"] * len(columns)])
        lines += map(row.format, depths, *(values[step].tolist() for values in columns.values()))
    return "\n".join([*lines, ""]).replace("nan", "").encode()


def _places(profiles: Profiles | ProfileForecast) -> list[list[float]]:
    """Each profile's latitude and longitude; empty if they are unknown."""
    if isinstance(profiles, Profiles) and (positions := own_positions(profiles)) is not None:
        return list(positions.tolist())
    return [[] if profiles.lat is None or profiles.lon is None else [profiles.lat, profiles.lon]] * len(profiles.time)
