"""Putting a model folder in place without losing anything else."""

from pathlib import Path

from oceanahead.errors import InvalidInput
from oceanahead.inference.manifest import GRAPH_FILE, MANIFEST_FILE


def check_replaceable(folder: Path) -> None:
    """Only nothing, an empty folder or a folder that holds one model and no more may be written over."""
    if not folder.exists():
        return
    held = {path.name for path in folder.iterdir()} if folder.is_dir() else None
    if held not in (set(), {GRAPH_FILE, MANIFEST_FILE}):
        raise InvalidInput(
            "not_a_model_folder",
            f"{folder} holds something other than one model, so it is left as it is. Name a new folder.",
        )


def replace_folder(folder: Path, draft: Path, aside: Path) -> None:
    """Rename `draft` to `folder`. What was there goes to `aside`, and comes back on an interruption."""
    check_replaceable(folder)
    try:
        if folder.exists():
            folder.rename(aside)
        draft.rename(folder)
    finally:
        if aside.exists() and not folder.exists():
            aside.rename(folder)
