"""Drift a cloud of particles from each start on standard input, and print the CPU seconds and where they end.

This runs in OpenDrift's own environment, where OceanAhead is not installed.
"""

import json
import sys
import time
from datetime import datetime, timedelta

from opendrift.models.oceandrift import OceanDrift
from opendrift.readers.reader_netCDF_CF_generic import Reader

for line in sys.stdin:
    run = json.loads(line)
    began = time.process_time()
    model = OceanDrift(loglevel=50)
    model.set_config("general:use_auto_landmask", False)
    model.set_config("environment:constant:land_binary_mask", 0)
    # The midpoint rule. In 1.14, "runge-kutta4" takes its last stage at half the distance, and so errs more.
    model.set_config("drift:advection_scheme", "runge-kutta")
    model.set_config("drift:current_uncertainty", run["error"])
    model.add_reader(Reader(run["path"]))
    model.seed_elements(lon=run["lon"], lat=run["lat"], time=datetime.fromisoformat(run["start"]))
    model.run(duration=timedelta(hours=run["hours"]), time_step=3600)
    ends = {"lat": model.elements.lat.tolist(), "lon": model.elements.lon.tolist()}
    print("END", json.dumps(ends | {"seconds": time.process_time() - began}))
