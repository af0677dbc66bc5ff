"""A whole hindcast: plan it, open or resume its output, and see every block done."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from oceanahead.errors import InvalidInput
from oceanahead.hindcast.archive import open_archive
from oceanahead.hindcast.cluster import connect, run_all, workers_that_fit
from oceanahead.hindcast.output import Output, create, fingerprint_of, is_vacant
from oceanahead.hindcast.plan import HindcastOptions, make_plan
from oceanahead.hindcast.work import Job, run_block
from oceanahead.inference.local import local_model
from oceanahead.inference.registry import BUNDLED_DIR
from oceanahead.ocean.types import ModelId, Times
from oceanahead.operations.current import CurrentOptions, check_step, choose_model


@dataclass(frozen=True)
class Summary:
    model: ModelId
    starts: Times
    blocks: int
    found_done: int
    notes: tuple[str, ...]


def run_hindcast(
    store: Path,
    path: Path,
    options: HindcastOptions,
    *,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    """Fill the Zarr store at `path`, or what an earlier run with the same arguments left of it."""
    store, path = store.resolve(), path.resolve()
    if path.suffix.lower() != ".zarr" or not path.parent.is_dir() or path.is_relative_to(store):
        raise InvalidInput("bad_output", f"{path} must end in .zarr, in a folder that exists, outside the input.")
    with open_archive(store, options) as archive:
        model = choose_model(
            archive.still_frames, CurrentOptions(model=options.model, every=options.every), local_model
        )
        check_step(model, options.every)
        plan = make_plan(archive, model, options)
    fingerprint = fingerprint_of(store, model, options, plan)
    if is_vacant(path):
        create(path, fingerprint, archive, model, plan)
    output = Output(path, fingerprint)
    left = output.unfinished().tolist()
    found_done = done = len(plan) - len(left)
    if left:
        reference = model.id.name if model.folder.parent == BUNDLED_DIR else str(model.folder.resolve())
        work = partial(run_block, Job(store, path, reference, options, fingerprint))
        with connect(scheduler, min(workers or workers_that_fit(), len(left))) as client:
            progress(done, len(plan))
            for finished in run_all(client, work, ((number, plan.block(number)) for number in left)):
                output.record(finished)
                done += len(finished)
                progress(done, len(plan))
    output.complete()
    return Summary(model.id, archive.days[plan.starts], len(plan), found_done, archive.notes_for(model))
