"""One simulated flow as each kind of model would store it, on a grid turned by 60°."""

import numpy as np
import pyproj
import xarray as xr

TIME = {"units": "hours since 2024-03-01", "standard_name": "time"}
SPEED = {"units": "meter second-1"}
EARTH = pyproj.Geod(ellps="sphere")


def flow(lat, lon, depth, hour=0):
    """East and north currents that differ along every axis."""
    east = 0.3 + 0.4 * (lat - 50) - 0.002 * depth + 0.01 * hour
    return east, -0.1 + 0.3 * np.sin(np.radians(lon) * 45) + 0.001 * depth + 0 * east


def warmth(lat, depth):
    return 15 - 0.05 * depth + 2 * (lat - 50)


class Plane:
    """Cells of 2 km on a map whose x axis is turned anticlockwise from east."""

    def __init__(self, rows=24, columns=30, lon=-8.0, turn=60):
        self.shape, self.turn = (rows, columns), np.radians(turn)
        self.map = pyproj.Proj(proj="stere", lat_0=50, lon_0=lon, ellps="sphere")

    def at(self, row, column):
        place = 2000 * ((column - self.shape[1] / 2) + 1j * (row - self.shape[0] / 2)) * np.exp(1j * self.turn)
        lon, lat = self.map(place.real, place.imag, inverse=True)
        return lat, lon

    def cell_of(self, lat, lon):
        x, y = self.map(lon, lat)
        place = (x + 1j * y) / np.exp(1j * self.turn) / 2000
        return place.imag + self.shape[0] / 2, place.real + self.shape[1] / 2

    def points(self, down=0.0, along=0.0):
        """Latitude, longitude and the x axis's angle, this far from each cell's centre."""
        row, column = np.indices(self.shape)
        lat, lon = self.at(row + down, column + along)
        ahead = self.at(row + down, column + along + 0.01)
        return lat, lon, np.radians(90 - EARTH.inv(lon, lat, ahead[1], ahead[0])[0])

    def along_the_grid(self, depth, hours, down=0.0, along=0.0):
        """The flow's x + 1j * y components on (hour, level, row, column)."""
        lat, lon, angle = self.points(down, along)
        east, north = flow(lat, lon, depth, np.reshape(hours, (-1, 1, 1, 1)))
        return (east + 1j * north) * np.exp(-1j * angle)


def roms(plane=None, hours=(0, 1), land=None, zeta=1.5, transform=2, layers=20):
    plane = plane or Plane()
    lat, lon, angle = plane.points()
    water = np.ones(plane.shape) if land is None else 1.0 - land
    s = (np.arange(layers) + 0.5) / layers - 1
    curve, hc = np.expm1(2 * (1 - np.cosh(5 * s)) / (np.cosh(5) - 1)) / -np.expm1(-2), 30.0

    def seabed(along=0.0):
        return 60 + 3 * (np.indices(plane.shape)[1] + along)

    def below_surface(h):
        sigma, stretched = s[:, None, None], curve[:, None, None]
        if transform == 2:
            return -(zeta + h) * (hc * sigma + h * stretched) / (hc + h)
        at_rest = hc * sigma + (h - hc) * stretched
        return zeta - (at_rest + zeta * (1 + at_rest / h))

    u = plane.along_the_grid(below_surface(seabed(0.5)), hours, along=0.5).real[..., :-1]
    v = plane.along_the_grid(below_surface(seabed()), hours, down=0.5).imag[..., :-1, :]
    cells, frames = ("eta_rho", "xi_rho"), ("ocean_time", "s_rho")
    temperature = np.broadcast_to(warmth(lat, below_surface(seabed())), (len(hours), layers, *plane.shape))
    return xr.Dataset(
        {
            # Land holds rubbish, as it does in files that were packed after they were written.
            "u": ((*frames, "eta_u", "xi_u"), np.where(water[:, 1:] * water[:, :-1], u, 9), SPEED),
            "v": ((*frames, "eta_v", "xi_v"), np.where(water[1:] * water[:-1], v, 9), SPEED),
            "temp": ((*frames, *cells), temperature, {"units": "Celsius"}),
            "salt": ((*frames, *cells), np.full(temperature.shape, 35.0)),
            "zeta": (("ocean_time", *cells), np.full((len(hours), *plane.shape), zeta)),
            **{name: (cells, values) for name, values in [("lat_rho", lat), ("lon_rho", lon), ("angle", angle)]},
            "h": (cells, seabed()),
            "mask_rho": (cells, water),
            "Cs_r": ("s_rho", curve),
            "hc": hc,
            "Vtransform": transform,
        },
        {"ocean_time": ("ocean_time", np.array(hours, float), TIME), "s_rho": s},
    )


def nemo(hours=(0, 1), land=None):
    """The files of U, of V and of coordinates."""
    plane, depth = Plane(), np.array([0.5, 10, 50.0])
    water = np.pad(np.ones(plane.shape) if land is None else 1.0 - land, (0, 1), constant_values=1)
    files = {}
    for part, (down, along) in {"u": (0, 1), "v": (1, 0)}.items():
        lat, lon, _ = plane.points(down / 2, along / 2)
        both = plane.along_the_grid(depth[:, None, None], hours, down / 2, along / 2)
        is_open = (water * np.roll(water, (-down, -along), (0, 1)))[:-1, :-1]
        values = (both.real if part == "u" else both.imag) * is_open
        files[part] = xr.Dataset(
            {
                f"{part}o": (("time_counter", f"depth{part}", "y", "x"), values, {"units": "m/s"}),
                "nav_lat": (("y", "x"), lat, {"standard_name": "latitude"}),
                "nav_lon": (("y", "x"), lon, {"standard_name": "longitude"}),
            },
            {
                "time_counter": ("time_counter", np.array(hours, float), TIME),
                f"depth{part}": (f"depth{part}", depth, {"units": "m", "positive": "down"}),
            },
        )
    lat, lon, _ = plane.points()
    return files | {"coordinates": xr.Dataset({"gphit": (("t", "y", "x"), [lat]), "glamt": (("t", "y", "x"), [lon])})}


def fvcom(land=None):
    """Each square between four nodes is two triangles, unless it is land."""
    plane = Plane()
    lat, lon, _ = (values.ravel() for values in plane.points(-0.5, -0.5))
    node = np.arange(lat.size).reshape(plane.shape)
    squares = np.stack([node[:-1, :-1], node[:-1, 1:], node[1:, 1:], node[1:, :-1]], axis=-1)
    squares = squares.reshape(-1, 4) if land is None else squares[~land[:-1, :-1]]
    triangles = np.concatenate([squares[:, [0, 1, 2]], squares[:, [0, 2, 3]]])
    sigma = np.repeat(-(np.arange(10)[:, None] + 0.5) / 10, lat.size, axis=1)
    centre = lat[triangles].mean(axis=1), lon[triangles].mean(axis=1)
    u, v = flow(*centre, -41 * sigma[:, :1], np.arange(2)[:, None, None])
    return xr.Dataset(
        {
            "u": (("time", "siglay", "nele"), u, SPEED),
            "v": (("time", "siglay", "nele"), v, SPEED),
            "temp": (("time", "siglay", "node"), [warmth(lat, -41 * sigma)] * 2, {"units": "degrees_C"}),
            "salinity": (("time", "siglay", "node"), np.full((2, *sigma.shape), 35.0)),
            "zeta": (("time", "node"), np.ones((2, lat.size))),
            "nv": (("three", "nele"), triangles.T + 1),
            "h": ("node", np.full(lat.size, 40.0)),
            "lat": ("node", lat),
            "lon": ("node", lon % 360),
            "siglay": (("siglay", "node"), sigma),
            # 1 March 2024 as a modified Julian day, which float32 holds to 6 minutes.
            "time": ("time", np.float32(60370 + np.arange(2) / 24), {"units": "days since 1858-11-17"}),
            "Itime": ("time", [60370, 60370], {"units": "days since 1858-11-17"}),
            "Itime2": ("time", [0, 3_600_000]),
        }
    )


def polar_stereographic():
    """With no latitudes or longitudes: only x, y and the projection, whose meridian is 60° away."""
    mapping = {
        "grid_mapping_name": "polar_stereographic",
        "straight_vertical_longitude_from_pole": 52.0,
        "latitude_of_projection_origin": 90.0,
        "standard_parallel": 60.0,
        "earth_radius": 6371000.0,
    }
    projection = pyproj.Proj(pyproj.CRS.from_cf(mapping))
    x, y = (middle + 2000 * np.arange(-10, 10) for middle in projection(-8, 50))
    lon, lat = projection(*np.meshgrid(x, y), inverse=True)
    depth = np.array([0.0, 20.0])
    east, north = flow(lat, lon, depth[:, None, None], np.arange(2)[:, None, None, None])
    both = (east + 1j * north) * np.exp(1j * np.radians(lon - 52))
    dims = ("time", "depth", "Y", "X")
    return xr.Dataset(
        {
            "u": (dims, both.real, SPEED | {"standard_name": "x_sea_water_velocity"}),
            "v": (dims, both.imag, SPEED | {"standard_name": "y_sea_water_velocity"}),
            "projection": ((), 0, mapping),
        },
        {
            "time": ("time", [0.0, 1.0], TIME),
            "depth": ("depth", depth, {"units": "m"}),
            "X": ("X", x / 1000, {"standard_name": "projection_x_coordinate", "units": "km"}),
            "Y": ("Y", y / 1000, {"standard_name": "projection_y_coordinate", "units": "km"}),
        },
    )
