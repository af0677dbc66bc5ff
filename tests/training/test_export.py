import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from oceanahead.errors import BrokenModel
from oceanahead.inference.registry import Registry
from oceanahead_training.bundle import RECIPES, bundle
from oceanahead_training.export import export
from oceanahead_training.networks.h_lstm import SharedLstm
from oceanahead_training.papers.persistence import persistence


class DiffersInOnnx(nn.Module):
    def forward(self, u, v):
        return u + 0.01 * torch.onnx.is_in_onnx_export(), v.clone()


def test_a_graph_that_differs_from_torch_is_not_written(tmp_path):
    with pytest.raises(BrokenModel, match="u_next"):
        export(*persistence("current")._replace(module=DiffersInOnnx()), tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_an_export_takes_shapes_that_it_never_saw(tmp_path):
    network, (_, _, manifest) = SharedLstm(4), persistence("ssp")
    examples = [{"sound_speed": 1500 + torch.randn(shape)} for shape in ((6, 4), (3, 1))]
    speed = 1500 + torch.randn(17, 9)
    exported = export(network, examples, manifest, tmp_path / "model").run({"sound_speed": speed.numpy()})
    np.testing.assert_allclose(exported["sound_speed_next"], network(speed)[0].detach(), rtol=0, atol=1e-3)


def test_bundled_graphs_hold_no_path_of_the_machine_that_made_them():
    for model in Registry():
        graph = (model.folder / "model.onnx").read_bytes()
        for text in ('.py"', "site-packages", sys.prefix, str(Path(__file__).parents[2])):
            assert text.encode() not in graph


def test_every_bundled_model_has_a_recipe_and_one_replaces_its_own_folder(tmp_path):
    assert set(RECIPES) >= {model.folder.name for model in Registry()}
    for _ in range(2):
        bundle(tmp_path, ["persistence-current"], tmp_path)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["manifest.json", "model.onnx", "persistence-current"]
