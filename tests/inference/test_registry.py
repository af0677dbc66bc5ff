import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from oceanahead.errors import BrokenModel
from oceanahead.forecast.currents.daily import forecast_currents
from oceanahead.inference.registry import BUNDLED_DIR, Registry
from oceanahead.ocean.field import Field
from tests.support import free_port, run_cli


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED_DIR / "p-att", tmp_path / "my-bay")


def test_a_folder_is_served_under_its_own_name(folder):
    registry = Registry(folder.parent)
    assert registry.get("current", "my-bay").id.name == "my-bay"
    assert registry.get("current").id.name == "gyre"


def test_a_folder_of_format_1_forecasts_as_it_did_when_it_was_written():
    model = Registry(Path(__file__).with_name("format-1")).get("current", "stored")
    ramp = np.arange(10, dtype=np.float32)[:, None] / 10
    forecast = forecast_currents(Field.of(u=ramp, v=-ramp / 2), model)
    assert (forecast.u.item(), forecast.v.item()) == pytest.approx((0.89565, -0.44984), abs=1e-5)


def test_a_newer_format_is_refused_by_name(folder):
    (folder / "manifest.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(BrokenModel, match="my-bay has format version 2"):
        Registry(folder.parent)


def test_a_folder_cannot_pass_for_a_bundled_model(folder):
    folder.rename(folder.with_name("gyre"))
    with pytest.raises(BrokenModel, match="Rename"):
        Registry(folder.parent)


def test_the_service_does_not_start_with_a_damaged_graph(folder):
    (folder / "model.onnx").write_bytes((folder / "model.onnx").read_bytes()[:-1])
    result = run_cli("serve", "--port", free_port(), env={"OCEANAHEAD_MODEL_DIR": str(folder.parent)})
    assert result.returncode == 1
    assert result.stderr == "oceanahead: Model my-bay: model.onnx does not match its manifest's checksum.\n"


def test_the_bundled_models_are_small():
    assert sum(path.stat().st_size for path in BUNDLED_DIR.rglob("*")) < 15e6
