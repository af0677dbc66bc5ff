import numpy as np
import torch

from oceanahead.ocean.field import Field
from oceanahead.ocean.times import HOUR
from oceanahead.write.currents.dataset import to_dataset
from oceanahead_training.ebb import fit, recipe
from oceanahead_training.ebb.algebra import conjugate_gradients
from oceanahead_training.ebb.network import Ebb
from oceanahead_training.ebb.process import GaussianProcess
from oceanahead_training.ebb.samples import Sampler
from oceanahead_training.ebb.simulate import Sea
from oceanahead_training.ebb.terms import TERMS, covariances
from oceanahead_training.ebb.window import RECENT, WINDOW


def test_conjugate_gradients_solve_a_small_system():
    torch.manual_seed(0)
    root, target = torch.randn(3, 5, 5), torch.randn(3, 1, 5)
    matrix = root @ root.mT + torch.eye(5)
    solved = conjugate_gradients(lambda x: x @ matrix, lambda x: x, target, steps=8)
    torch.testing.assert_close(solved @ matrix, target, atol=1e-4, rtol=0)


def test_the_process_gives_the_exact_posterior_mean():
    torch.manual_seed(0)
    weights, seen = torch.rand(4, TERMS) ** 4, torch.ones(1, 1, WINDOW)
    weights[:2, 0], seen[..., -30:-22] = 1, 0
    hours = torch.arange(RECENT + 24.0)
    even, odd = (part.reshape(TERMS, len(hours), -1) for part in covariances((hours[:, None] - hours).flatten()))
    major, minor = (torch.tensordot(weights[axis] + weights[2] + weights[3], even, 1) for axis in (0, 1))
    turning = torch.tensordot(weights[2] - weights[3], odd, 1)
    covariance = torch.cat([torch.cat([major, -turning], 1), torch.cat([turning, minor], 1)])
    flow = torch.linalg.cholesky(covariance) @ torch.randn(len(covariance))

    given = torch.cat([seen[0, 0, -RECENT:] > 0, torch.zeros(24, dtype=bool)]).repeat(2)
    exact = covariance[:, given] @ torch.linalg.solve(covariance[given][:, given], flow[given])
    window = torch.nn.functional.pad((flow * given).reshape(1, 2, -1)[..., :RECENT], (WINDOW - RECENT, 0))
    ours = GaussianProcess()(window, seen, weights[None])
    torch.testing.assert_close(ours[0, :, :24], exact.reshape(2, -1)[:, RECENT:], atol=0.02, rtol=0)


def test_rounding_the_input_does_not_move_the_forecast():
    batch, network = Sampler([], seed=0).simulated(40), Ebb()
    with torch.no_grad():
        plain, rounded = (network(batch.currents * x, batch.seen, batch.waves, batch.inertial) for x in (1, 1 + 3e-7))
    assert (abs(plain.mean - rounded.mean) / plain.std).max() < 0.01


def test_the_last_30_per_cent_and_series_for_evaluation_change_no_weight(tmp_path, monkeypatch):
    exported = []
    monkeypatch.setattr(recipe, "export", lambda graph, *rest: exported.append(graph.network.state_dict()))
    (tmp_path / "hourly").mkdir()
    sea = Sea(np.random.default_rng(0), cells=1, start=0, hours=1500)
    flow = 0.1 * (sea.tide() + sea.background(np.array([[-0.05]]))).T.astype("c8")
    where = {"time": np.datetime64("2024", "s") + HOUR * np.arange(1500), "lat": np.ones(1), "lon": np.ones(1)}

    for changed_from in (1500, 1050, 500):
        altered = np.where(np.arange(1500)[:, None] < changed_from, flow, flow[::-1])
        for use, values in (("train", altered), ("evaluate only", flow * changed_from / 1500)):
            dataset = to_dataset(Field.of(u=values.real, v=values.imag, **where))
            dataset.assign_attrs(use=use).to_netcdf(tmp_path / "hourly" / f"{use}.nc")
        recipe.build(tmp_path, tmp_path / "ebb", 0, fit.TrainingConfig(steps=2, simulated_batch=2, real_batch=2))
    same = [all(torch.equal(exported[0][name], other[name]) for name in other) for other in exported[1:]]
    assert same == [True, False]
