"""`oceanahead hindcast`. It imports its work late, so that `--help` is quick."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from oceanahead.cli.options import ModelName, Reading, reads_files
from oceanahead.cli.output import console, messages, show_notes
from oceanahead.cli.progress import progress_bar
from oceanahead.errors import InvalidInput, Unavailable


@reads_files
def hindcast(
    store: Annotated[Path, Argument(help="A Zarr store or NetCDF file of currents", show_default=False)],
    output: Annotated[Path, Option("--output", "-o", help="OUT.zarr; an unfinished one is resumed")],
    model: ModelName = None,
    steps: Annotated[int, Option(help="Days ahead, 1 to 10")] = 1,
    every: Annotated[
        str | None, Option(metavar="1h|1d", help="Hours or daily means; hours by default, if the store shows the tide")
    ] = None,
    start: Annotated[
        str | None, Option("--from", metavar="DATE", help="First start date; earlier days are still read as history")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler, such as tcp://HOST:8786")
    ] = None,
    workers: Annotated[int | None, Option(min=1, help="Local workers; one for each core and 2 GB by default")] = None,
    tile: Annotated[int | None, Option(metavar="CELLS", help="Side of a block, 1,024 at most and by default")] = None,
    *,
    reading: Reading,
) -> None:
    """Forecast from every start date of an archive larger than memory."""
    if not all(map(find_spec, ("distributed", "zarr", "cryptography"))):
        raise Unavailable("missing_extra", "A hindcast needs Dask and Zarr: pip install 'oceanahead[scale]'.")
    if scheduler and workers:
        raise InvalidInput("bad_option", "Give --scheduler or --workers, not both.")
    from oceanahead.hindcast.plan import HindcastOptions
    from oceanahead.hindcast.run import run_hindcast
    from oceanahead.ocean.options import options_among
    from oceanahead.ocean.times import describe

    options = options_among(HindcastOptions, locals() | reading | {"from": start})
    try:
        with progress_bar("Blocks") as advance:
            made = run_hindcast(store, output, options, scheduler=scheduler, workers=workers, progress=advance)
    except KeyboardInterrupt:
        messages.print("Stopped. Run the same command again to resume.")
        raise
    console.print(
        f"Wrote {output}: {steps} day(s) ahead by {made.model.name}, from each of {len(made.starts):,} start date(s), "
        f"{describe(made.starts[0])} to {describe(made.starts[-1])}."
    )
    if made.found_done:
        console.print(f"{made.found_done:,} of its {made.blocks:,} block(s) were there from an earlier run.")
    show_notes(made.notes)
