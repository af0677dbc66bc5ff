"""The models that can be asked for by name."""

from collections.abc import Iterator
from pathlib import Path

import oceanahead_models
from oceanahead.errors import BrokenModel, InvalidInput, quoted
from oceanahead.inference.manifest import MANIFEST_FILE, Step, Task
from oceanahead.inference.model import Model

BUNDLED_DIR = Path(oceanahead_models.__file__).parent


class Registry:
    """The bundled models, and one more for each sub-folder of `model_dir`, under the folder's name."""

    def __init__(self, model_dir: Path | None = None) -> None:
        self.bundled = sorted(
            (Model(manifest.parent) for manifest in BUNDLED_DIR.glob(f"*/{MANIFEST_FILE}")),
            key=lambda model: (model.manifest.task, -model.manifest.rank, model.id.name),
        )
        self._models = {(model.manifest.task, model.id.name): model for model in self.bundled}
        for folder in _model_folders(model_dir) if model_dir else ():
            model = Model(folder, folder.name)
            if self._models.setdefault((model.manifest.task, folder.name), model) is not model:
                raise BrokenModel("model_name", f"Model {folder.name} has a bundled model's name. Rename its folder.")

    def __iter__(self) -> Iterator[Model]:
        return iter(self._models.values())

    def get(self, task: Task, name: str | None = None, step: Step = "1d") -> Model:
        """The model of that name, or the default for the task and `step`."""
        if name is None:
            return next(model for model in self.bundled if (model.manifest.task, model.manifest.step) == (task, step))
        if model := self._models.get((task, name)):
            return model
        known = ", ".join(other for other_task, other in self._models if other_task == task)
        raise InvalidInput("unknown_model", f"There is no {task} model {quoted(name)}. Choose from {known}.")


def _model_folders(model_dir: Path) -> list[Path]:
    if not model_dir.is_dir():
        raise BrokenModel("model_dir", f"OCEANAHEAD_MODEL_DIR is {model_dir}, which is not a folder.")
    if (model_dir / MANIFEST_FILE).exists():
        raise BrokenModel("model_dir", f"OCEANAHEAD_MODEL_DIR is one model, {model_dir}. Name the folder above it.")
    # Hidden folders are training runs that have not finished.
    return sorted(path.parent for path in model_dir.glob(f"[!.]*/{MANIFEST_FILE}"))
