"""What profiles and sections cost a worker: `python -m benchmarks.sound_costs DATA`.

Requests go to the service in this process, with the cache off, and are timed in CPU seconds. The usual request is also
sent to release 0.1.0, unpacked from the repository's history.
"""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np
import orjson
import psutil
import xarray as xr

from oceanahead.api.app import create_app
from oceanahead.settings import Settings

RELEASE = "5c99b43"
TRACK = "waypoints=36.3,-60&waypoints=36.3,-50&ranges=200"


def usual_body(data: Path) -> bytes:
    series = xr.load_dataset(data / "ssp" / "argo-5900865.nc").isel(time=slice(48))
    body = {
        "time": np.datetime_as_string(series.time.values, "s").tolist(),
        "depth": series.depth.values.tolist(),
        "sound_speed": series.sound_speed.values.astype(float).round(3).tolist(),
    }
    return orjson.dumps(body | {"lat": float(series.lat[-1]), "lon": float(series.lon[-1])})


def milliseconds(path: str, body: bytes, repeats: int = 15) -> float:
    async def measure() -> float:
        app, times = create_app(Settings(cache=False)), []
        client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1")
        async with app.router.lifespan_context(app), client:
            for _ in range(repeats):
                began = time.process_time()
                (await client.post(path, content=body, headers={"Content-Type": "application/json"})).raise_for_status()
                times.append(time.process_time() - began)
        return 1000 * float(np.median(times))

    return asyncio.run(measure())


def released_milliseconds(data: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(f"git archive {RELEASE} app models | tar -x -C {folder}", shell=True, check=True)
        environment = os.environ | {"PYTHONPATH": f"{folder}/app{os.pathsep}{folder}/models"}
        command = [sys.executable, __file__, data, "--usual"]
        return float(subprocess.run(command, env=environment, check=True, capture_output=True).stdout.split()[-1])


def survey_body(data: Path) -> bytes:
    from oceanahead.ocean.casts import every_cast
    from oceanahead_training.data_folder import read_casts

    casts = [cast.without_gaps() for cast in every_cast(read_casts(data / "surveys" / "a03_hy1.csv"))]
    named = [vars(cast) | {"time": str(cast.time)} for cast in casts]
    return orjson.dumps({"casts": named}, option=orjson.OPT_SERIALIZE_NUMPY)


def atlas_megabytes() -> float:
    """What a worker gains by looking up every latitude."""
    from oceanahead.physics import atlas, relief

    before = psutil.Process().memory_info().rss
    for lat in range(-89, 90):
        atlas.columns(lat, 0, np.datetime64("2024-01-01", "s"))
        relief.seabed_at(lat, 0)
    return (psutil.Process().memory_info().rss - before) / 1e6


def main(data: Path) -> None:
    from benchmarks.tables import print_table

    usual, survey, none = usual_body(data), survey_body(data), b'{"casts": []}'
    rows = [["48 profiles × 58 levels, release 0.1.0", released_milliseconds(data)]]
    rows.append(["48 profiles × 58 levels", milliseconds("/predict/ssp", usual, 200)])
    memory = atlas_megabytes()
    requests = {
        "With 50 members": ("/predict/ssp?members=50", usual),
        "With next_cast": ("/predict/ssp?beam_angle=65", usual),
        "One profile from the atlas": ("/predict/ssp?position=36.3,-55&at=2024-03-01", none),
        "A section of 200 ranges from the atlas": (f"/predict/section?{TRACK}", none),
        "One profile from 124 casts": ("/predict/ssp?position=36.3,-55", survey),
        "A section of 200 ranges from 124 casts": (f"/predict/section?{TRACK}", survey),
    }
    rows += [[name, milliseconds(*request)] for name, request in requests.items()]
    print_table(["Request", "CPU (ms)"], [[name, f"{spent:.1f}"] for name, spent in rows])
    print(f"The atlas adds {memory:.0f} MB at most.")


if __name__ == "__main__":
    if "--usual" in sys.argv:
        print(milliseconds("/predict/ssp", usual_body(Path(sys.argv[1])), 200))
    else:
        main(Path(sys.argv[1]))
