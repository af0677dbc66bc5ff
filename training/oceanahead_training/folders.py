"""Putting a model folder in place, whole or not at all, without losing anything else."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from oceanahead.errors import InvalidInput
from oceanahead.inference.manifest import GRAPH_FILE, MANIFEST_FILE, Manifest


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """An empty folder to work in, which takes the place of `folder` if the block ends well."""
    folder = folder.resolve()
    _check_replaceable(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    # The registry passes over hidden folders, and looks only one level down.
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder.parent) as scratch:
        draft, old = Path(scratch) / "new", Path(scratch) / "old"
        draft.mkdir()
        yield draft
        _check_replaceable(folder)
        try:
            if folder.exists():
                folder.rename(old)
            draft.rename(folder)
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)


def write_manifest(manifest: Manifest, folder: Path) -> None:
    (folder / MANIFEST_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


def _check_replaceable(folder: Path) -> None:
    """Only nothing, an empty folder or a folder that holds one model and no more may be written over."""
    if not folder.exists():
        return
    held = {path.name for path in folder.iterdir()} if folder.is_dir() else None
    if held not in (set(), {GRAPH_FILE, MANIFEST_FILE}):
        raise InvalidInput(
            "not_a_model_folder",
            f"{folder} holds something other than one model, so it is left as it is. Name a new folder.",
        )
    if folder.is_mount():
        raise InvalidInput("not_a_model_folder", f"{folder} is a mounted volume. Name a folder inside it.")
