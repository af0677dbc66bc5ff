"""A torch module as a model folder: an ONNX graph, checked against torch, and its manifest."""

import hashlib
import logging
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec
import numpy as np
import onnx_ir as ir
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor, nn

from oceanahead.errors import BrokenModel
from oceanahead.inference.manifest import GRAPH_FILE, Manifest
from oceanahead.inference.model import Model
from oceanahead_training.folders import staged, write_manifest

Example = Mapping[str, Tensor]

_OPSET = 20
_FIELD = ("day", "layer", "y", "x")
_AXES = {
    "u": _FIELD,
    "v": _FIELD,
    "lat": ("y", "x"),
    "cell_km": ("direction", "y", "x"),
    "currents": ("cell", "component", "hour"),
    "inertial": ("cell",),
    "sound_speed": ("time", "depth"),
    "time": ("time",),
    "depth": ("depth",),
    "lead": ("step",),
}
_OUTPUTS = {"current": ("u_next", "v_next", "u_std", "v_std"), "ssp": ("sound_speed_next", "sound_speed_std")}
_HOURLY_OUTPUTS = ("ahead", "ahead_std", "detided")
# In m/s. Float32 resolves 1,500 m/s to 0.0001.
_TOLERANCE = {"current": 1e-4, "ssp": 5e-3}


def export(module: nn.Module, examples: Sequence[Example], manifest: Manifest, folder: Path) -> Model:
    """Write `module` to `folder`, which appears whole or not at all.

    Each example holds the arguments of `forward`, by their names in the model signature. `forward` returns
    a tuple in the signature's order. The first example is traced, and all are checked against torch.
    An axis whose length differs between examples takes any length, and must be 2 or more in the first.
    """
    module.eval()
    with torch.no_grad():
        expected = [module(**example) for example in examples]
    outputs = _HOURLY_OUTPUTS if manifest.step == "1h" else _OUTPUTS[manifest.task]
    graph = _graph(module, examples, outputs[: len(expected[0])])
    checksum = hashlib.sha256(graph).hexdigest()
    manifest = msgspec.structs.replace(manifest, sha256=checksum, version=checksum[:8])

    with staged(folder) as draft:
        (draft / GRAPH_FILE).write_bytes(graph)
        write_manifest(manifest, draft)
        _check_agreement(Model(draft), examples, expected)
    return Model(folder)


def _graph(module: nn.Module, examples: Sequence[Example], outputs: Sequence[str]) -> bytes:
    with _quiet(), torch.no_grad():
        program = torch.onnx.export(
            module,
            kwargs=dict(examples[0]),
            output_names=outputs,
            dynamic_shapes={name: _free_axes(name, examples) for name in examples[0]},
            opset_version=_OPSET,
            verbose=False,
        )
    assert program is not None
    # Metadata holds stack traces, with the paths of the machine that trained the model.
    model = ClearMetadataAndDocStringPass()(program.model).model
    for graph in (model.graph, *model.graph.subgraphs()):
        made = (value for node in graph for value in node.outputs)
        for value in (*graph.inputs, *graph.initializers.values(), *made):
            value.metadata_props.clear()
    return bytes(ir.to_proto(model).SerializeToString())


def _free_axes(name: str, examples: Sequence[Example]) -> dict[int, str]:
    lengths = zip(*(example[name].shape for example in examples), strict=True)
    return {axis: _AXES[name][axis] for axis, seen in enumerate(lengths) if len(set(seen)) > 1}


def _check_agreement(model: Model, examples: Sequence[Example], expected: Sequence[Sequence[Tensor]]) -> None:
    tolerance = _TOLERANCE[model.manifest.task]
    for example, tensors in zip(examples, expected, strict=True):
        results = model.run({name: tensor.numpy() for name, tensor in example.items()})
        for (name, ours), theirs in zip(results.items(), tensors, strict=True):
            if ours.shape != theirs.shape or not np.allclose(ours, theirs, 0, tolerance, equal_nan=True):
                raise BrokenModel(
                    "model_export",
                    f"The exported {model.id.name} gives a {name} of shape {ours.shape} that is not within "
                    f"{tolerance:g} m/s of torch's, of shape {tuple(theirs.shape)}. Nothing was written.",
                )


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter warns of its own internals, such as the lack of torchvision."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
