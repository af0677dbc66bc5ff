"""Drift one particle for each line of JSON on standard input, and print where it ends.

This runs in OpenDrift's own environment, where OceanAhead is not installed.
"""

import json
import sys
from datetime import datetime, timedelta

from opendrift.models.oceandrift import OceanDrift
from opendrift.readers.reader_netCDF_CF_generic import Reader

for line in sys.stdin:
    run = json.loads(line)
    model = OceanDrift(loglevel=50)
    model.set_config("general:use_auto_landmask", False)
    model.set_config("environment:constant:land_binary_mask", 0)
    model.set_config("drift:advection_scheme", "runge-kutta4")
    model.add_reader(Reader(run["path"]))
    model.seed_elements(lon=run["lon"], lat=run["lat"], z=-run["depth"], time=datetime.fromisoformat(run["start"]))
    model.run(duration=timedelta(days=run["days"]), time_step=3600)
    print("END", float(model.elements.lat[0]), float(model.elements.lon[0]))
