"""One model: a checked ONNX graph and its manifest."""

import hashlib
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from oceanahead.errors import BrokenModel
from oceanahead.inference.manifest import GRAPH_FILE, read_manifest
from oceanahead.ocean.job import checkpoint
from oceanahead.ocean.types import ModelId, Values

# Read at import: onnxruntime's official builds otherwise report their use.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime


class Model:
    def __init__(self, folder: Path, name: str | None = None) -> None:
        self.folder = folder
        self.manifest = read_manifest(folder)
        self.id = ModelId(name or self.manifest.name, self.manifest.version)
        try:
            self._graph = (folder / GRAPH_FILE).read_bytes()
        except OSError as error:
            raise BrokenModel("model_graph", f"Model {folder.name} has no readable graph: {error}") from None
        if hashlib.sha256(self._graph).hexdigest() != self.manifest.sha256:
            raise BrokenModel(
                "model_checksum", f"Model {folder.name}: {GRAPH_FILE} does not match its manifest's checksum."
            )

    @cached_property
    def inputs(self) -> frozenset[str]:
        """The inputs of its task's signature that this graph uses."""
        return frozenset(node.name for node in self._session.get_inputs())

    @cached_property
    def outputs(self) -> list[str]:
        return [node.name for node in self._session.get_outputs()]

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> dict[str, Values]:
        checkpoint()
        results = self._session.run(self.outputs, {name: inputs[name] for name in self.inputs})
        return dict(zip(self.outputs, results, strict=True))

    @cached_property
    def _session(self) -> Any:
        options = onnxruntime.SessionOptions()
        # Requests run side by side; threads inside one would only compete with them.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # It keeps a plan for every shape, and users' grids all differ.
        try:
            return onnxruntime.InferenceSession(self._graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no base of their own.
            raise BrokenModel("model_graph", f"Model {self.folder.name} does not load: {error}") from None
