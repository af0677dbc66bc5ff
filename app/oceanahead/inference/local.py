"""The models that the command line and Python callers use."""

import os
from functools import cache
from pathlib import Path

from oceanahead.inference.manifest import MANIFEST_FILE, Step, Task
from oceanahead.inference.model import Model
from oceanahead.inference.registry import Registry


def local_model(task: Task, name: str | None, step: Step = "1d") -> Model:
    """A model by name or, unlike over HTTP, by the path of its folder."""
    registry = local_registry()
    is_known = any(model.id.name == name for model in registry)
    if name and not is_known and (Path(name) / MANIFEST_FILE).is_file():
        model = Model(Path(name), Path(name).resolve().name)
        if model.manifest.task == task:
            return model
    return registry.get(task, name, step)


def local_registry() -> Registry:
    # The other settings are the service's, and their library is slow to import.
    model_dir = os.environ.get("OCEANAHEAD_MODEL_DIR")
    # A user's folders may have been retrained since the last call; the bundled ones have not.
    return Registry(Path(model_dir)) if model_dir else _bundled()


@cache
def _bundled() -> Registry:
    return Registry()
