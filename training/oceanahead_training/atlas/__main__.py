"""Rebuild the bundled atlas, relief and coastline: `python -m oceanahead_training.atlas`."""

import zipfile
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from oceanahead.inference.registry import BUNDLED_DIR
from oceanahead.physics import atlas, bands, coast, relief
from oceanahead_training.atlas.coast import write_coast
from oceanahead_training.atlas.seabed import find_sills, read_seabed
from oceanahead_training.atlas.water import read_water

DEBIAN_FOLDER = Path("/usr/share/ferret-vis/data")


def build(
    source: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="ferret-datasets' data")] = DEBIAN_FOLDER,
    output: Annotated[Path, typer.Option("--output", "-o")] = BUNDLED_DIR / bands.FILE,
) -> None:
    """Pack NOAA's Levitus climatology, World Ocean Atlas and ETOPO5 into one file, and GLOBE's coast beside it."""
    annual, monthly = read_water(source)
    seabed = read_seabed(source, charted=annual[:, :, atlas.FILLED, 0] == 0)
    arrays = {atlas.ANNUAL: annual, atlas.MONTHLY: monthly, relief.SEABED: seabed, relief.SILL: find_sills(seabed)}
    with zipfile.ZipFile(output, "w") as archive:
        for layout, values in arrays.items():
            for band, row in enumerate(range(0, layout.rows, layout.rows_per_band)):
                # An entry made this way has a fixed date, so the same sources give the same bytes.
                entry = zipfile.ZipInfo(f"{layout.name}/{band}.npy")
                entry.compress_type = zipfile.ZIP_BZIP2
                with archive.open(entry, "w") as file:
                    np.save(file, np.ascontiguousarray(values[row : row + layout.rows_per_band]))
    print(f"Wrote {output}: {output.stat().st_size / 1e6:.1f} MB")
    write_coast(output.with_name(coast.FILE))


if __name__ == "__main__":
    typer.run(build)
