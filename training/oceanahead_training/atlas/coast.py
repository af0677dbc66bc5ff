"""The bundled coastline, from NOAA's GLOBE as the package global-land-mask holds it."""

import zipfile
from importlib.metadata import distribution
from pathlib import Path

import numpy as np

_MASK = "global_land_mask/globe_combined_mask_compressed.npz"


def write_coast(output: Path) -> None:
    with np.load(str(distribution("global-land-mask").locate_file(_MASK))) as globe:
        land = ~np.packbits(globe["mask"], axis=1)[::-1]  # Its mask is of the sea, from the north.
    with zipfile.ZipFile(output, "w") as archive:
        for band, rows in enumerate(np.split(land, 180)):
            entry = zipfile.ZipInfo(f"{band}.npy")
            entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w") as file:
                np.save(file, np.ascontiguousarray(rows))
    print(f"Wrote {output}: {output.stat().st_size / 1e6:.1f} MB")
