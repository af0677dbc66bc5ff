"""A bundled graph is what the committed torch code computes with the graph's own weights."""

import numpy as np
import onnx_ir as ir
import torch

from oceanahead.inference.manifest import GRAPH_FILE
from oceanahead.inference.model import Model
from oceanahead.inference.registry import BUNDLED_DIR
from oceanahead_training.networks.strata import ServedStrata, Strata
from oceanahead_training.strata.recipe import examples


def load_weights(module, model):
    """The exporter stores a matrix with no bias transposed and unnamed, so those are told by shape and order."""
    graph = ir.load(model.folder / GRAPH_FILE).graph
    stored = {name: torch.tensor(value.const_value.numpy()) for name, value in graph.initializers.items()}
    multiplied = (node.inputs[1].name for node in graph if node.op_type == "MatMul")
    unnamed = [stored[name].T for name in dict.fromkeys(multiplied) if name in stored and name.startswith("val_")]
    for name, parameter in module.named_parameters():
        if name not in stored:
            stored[name] = unnamed.pop([matrix.shape for matrix in unnamed].index(parameter.shape))
        parameter.data = stored[name]
    return module


def test_strata():
    model = Model(BUNDLED_DIR / "strata")
    served = load_weights(ServedStrata(Strata()), model).eval()
    for example in examples():
        results = model.run({name: values.numpy() for name, values in example.items()})
        for ours, theirs in zip(results.values(), served(**example), strict=True):
            assert np.isfinite(ours).all()
            np.testing.assert_allclose(ours, theirs.detach(), rtol=0, atol=0.01)
