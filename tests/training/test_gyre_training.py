import math

import numpy as np
import pytest
import torch

from oceanahead.demo.ocean import simulated_currents
from oceanahead.errors import InvalidInput
from oceanahead.inference.model import Model
from oceanahead.inference.registry import BUNDLED_DIR
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY
from oceanahead_training.gyre import blend_fit
from oceanahead_training.gyre import fine_tune as tuning
from oceanahead_training.gyre.blend_fit import errors_on, fit_blend
from oceanahead_training.gyre.fit import fit
from oceanahead_training.gyre.graph import MANIFEST, exportable, load_blend, load_network, series_of
from oceanahead_training.gyre.samples import Series, batches, cut_scenes
from oceanahead_training.gyre.stages import TrainingConfig, train
from oceanahead_training.networks.gyre import Gyre
from tests.support import changed

CPU = torch.device("cpu")
BUNDLED = Model(BUNDLED_DIR / "gyre")
TIME = np.datetime64("2024-03-01", "s") + DAY * np.arange(160)


def tune(days, folder):
    folder.mkdir(exist_ok=True)
    verdict = tuning.fine_tune(days, folder, epochs=1, seed=0, progress=lambda done, most: None)
    return verdict, Model(folder)


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(tuning, "CELLS_PER_STEP", 200)
    monkeypatch.setattr(tuning, "VALIDATION_CELLS", 600)


def lagoon():
    """Each day's flow is the last one's, turned a quarter and weakened, plus noise: as no simulated sea does."""
    kicks = np.random.default_rng(0).normal(0, 0.05, (len(TIME), 4, 4, 2)) @ [1, 1j]
    for day in range(1, len(TIME)):
        kicks[day] += 0.8j * kicks[day - 1].conj()
    return Field.of(u=kicks.real.astype(np.float32), v=kicks.imag.astype(np.float32), time=TIME)


def test_the_bundled_graph_is_what_the_network_s_code_computes():
    served, examples, _ = exportable(load_network(BUNDLED), load_blend(BUNDLED), MANIFEST)
    for example in examples:
        results = BUNDLED.run({name: values.numpy() for name, values in example.items()})
        for ours, theirs in zip(results.values(), served(**example), strict=True):
            assert np.isfinite(ours).all()
            np.testing.assert_allclose(ours, theirs.detach(), atol=1e-4)
    assert BUNDLED.manifest.reach == MANIFEST.reach


@pytest.mark.parametrize("gridded", [True, False])
def test_a_window_ends_the_day_before_its_first_target(gridded):
    torch.manual_seed(0)
    count = torch.arange(50.0)[:, None, None, None].expand(-1, 2, 1 + 4 * gridded, 6)
    series = Series(count + 0j, torch.zeros(count.shape[2:]), torch.ones(2, *count.shape[2:]), gridded)
    batch = next(batches(lambda: cut_scenes(series, 4, varied=False), 16, CPU))
    ahead = batch.truth[:, :, 0] - batch.u[:, -1:]
    assert ahead.isfinite().any()
    assert (ahead.isnan() | (ahead == torch.arange(1, 11)[:, None, None])).all()


def test_varied_scenes_turn_the_vectors_with_the_map():
    """A clockwise vortex in the north must stay one, or be an anticlockwise one in the south."""
    torch.manual_seed(0)
    place = 6 * (torch.arange(90) - 45) + 10j * (torch.arange(80)[:, None] - 40)
    cell_km = torch.tensor([10.0, 6.0])[:, None, None].expand(-1, 80, 90)
    series = Series((-1j * place).expand(64, 1, -1, -1), torch.full((80, 90), 40.0), cell_km, True)
    scenes = cut_scenes(series, 16, varied=True)
    hemisphere = scenes.lat[:, 0, 0, 0].sign()
    assert set(hemisphere.tolist()) == {-1, 1}
    for axis, size, expected in ((3, scenes.cell_km[:, 1:], -1j), (2, scenes.cell_km[:, :1], 1)):
        slope = torch.view_as_real(scenes.current.diff(dim=axis) / size).flatten(1, 3).nanmedian(1).values
        torch.testing.assert_close(torch.view_as_complex(slope), expected * hemisphere + 0j, atol=1e-3, rtol=0)


def test_absent_days_become_gaps():
    days = simulated_currents(TIME[:6], 5, 8).frames(np.array([0, 1, 4, 5]))
    assert series_of(days, CPU).current.isnan().all(3).all(2)[:, 0].tolist() == [0, 0, 1, 1, 0, 0]


def test_training_runs_on_a_cpu_and_is_seeded():
    config = TrainingConfig(eddy_runs=1, eddy_frames=30, batch=2, simulated_steps=2, mixed_steps=2)
    series = [series_of(simulated_currents(TIME[:40], 9, 9), CPU)]
    first, second = (train(series, config, 3, CPU) for _ in range(2))
    torch.manual_seed(3)
    for one, other, untrained in zip(first.parameters(), second.parameters(), Gyre().parameters(), strict=True):
        assert torch.equal(one, other)
        assert not torch.equal(one, untrained)


def test_the_blend_learns_to_lean_on_damped_persistence_where_the_network_loses_to_it(monkeypatch):
    monkeypatch.setattr(blend_fit, "_SHARE_CUT_SHORT", 0)
    monkeypatch.setattr(blend_fit, "_FIRST_START", 20)
    torch.manual_seed(0)
    u = np.random.default_rng(0).normal(0.3, 0.03, (60, 20)).astype(np.float32)
    errors = errors_on(load_network(BUNDLED), series_of(Field.of(u=u, v=u / 5, time=TIME[:60]), CPU))
    assert errors.ratio(None).max() > 1.05
    assert errors.ratio(fit_blend([[errors]])).max() < 1.01


def test_fine_tuning_that_wins_is_kept(quick, tmp_path):
    verdict, model = tune(lagoon(), tmp_path)
    assert verdict.startswith("Kept the fine-tuned weights")
    assert model.manifest.settings["fine_tuned"]
    assert not torch.equal(load_network(model).head, load_network(BUNDLED).head)


@pytest.mark.parametrize("rate", [0.02, math.inf])
def test_fine_tuning_that_loses_leaves_the_bundled_weights(quick, monkeypatch, tmp_path, rate):
    monkeypatch.setattr(tuning, "RATE", rate)
    verdict, model = tune(simulated_currents(TIME[:60], 4, 8), tmp_path)
    assert verdict.startswith("Kept the bundled weights")
    assert model.manifest.sha256 == BUNDLED.manifest.sha256


def test_validation_days_train_nothing(quick, tmp_path):
    days = lagoon()
    halved = np.where(np.arange(160) < 120, 1, 0.5).astype(np.float32)[:, None, None]
    _, model = tune(days, tmp_path / "a")
    _, other = tune(changed(days, u=halved * days.u, v=halved * days.v), tmp_path / "b")
    assert model.manifest.sha256 == other.manifest.sha256 != BUNDLED.manifest.sha256


def test_fine_tuning_that_narrows_the_interval_too_far_is_not_kept(quick, monkeypatch, tmp_path):
    def fit_and_narrow(network, *arguments):
        fit(network, *arguments)
        network.head_bias.data[:, -2:] -= 1

    monkeypatch.setattr(tuning, "fit", fit_and_narrow)
    verdict, model = tune(lagoon(), tmp_path)
    assert "too narrow" in verdict
    assert model.manifest.sha256 == BUNDLED.manifest.sha256


def test_too_short_a_series_is_refused(tmp_path):
    with pytest.raises(InvalidInput, match="needs 40 days"):
        tune(simulated_currents(TIME[:20], 4, 8), tmp_path)
