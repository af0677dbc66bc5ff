"""Every model of the papers, from a simulated series to a served folder, with no sight of the future."""

import numpy as np
import pytest
import torch
from fastapi.testclient import TestClient

from oceanahead.api.app import create_app
from oceanahead.cli.main import main
from oceanahead.demo.ocean import simulated_currents, simulated_profiles
from oceanahead.errors import InvalidInput, OceanAheadError
from oceanahead.forecast.currents.daily import forecast_currents
from oceanahead.forecast.sound.series import forecast_levels
from oceanahead.inference.registry import Registry
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY, HOUR
from oceanahead.settings import Settings
from oceanahead.verify.rolling import backtest
from oceanahead.write.currents.dataset import to_dataset
from oceanahead_training.gyre.fine_tune import fine_tune
from oceanahead_training.papers.catalogue import DESIGNS
from oceanahead_training.papers.samples import current_samples, profile_samples
from oceanahead_training.papers.site import fit_site
from oceanahead_training.train import TrainOptions, train
from tests.support import changed

START = np.datetime64("2024-01-01", "s")
FIRST_TEST_ROW = 28


def with_gaps(values):
    return np.where(np.random.default_rng(0).random(values.shape) < 0.08, np.float32("nan"), values)


def currents():
    field = simulated_currents(START + DAY * np.delete(np.arange(41), 15), 4, 7)
    return changed(field, u=with_gaps(field.u), v=with_gaps(field.v))


def casts(count=40):
    profiles = simulated_profiles(START + 2 * HOUR * np.arange(count), np.linspace(0, 400, 6))
    return changed(profiles, sound_speed=with_gaps(profiles.sound_speed))


def series_for(task):
    return currents() if task == "current" else casts()


def changed_from(series, row):
    """Other values from `row` on, with other gaps."""
    names = ["sound_speed"] if isinstance(series, Profiles) else ["u", "v"]
    arrays = {name: getattr(series, name).copy() for name in names}
    for values in arrays.values():
        values[row:] = np.nan_to_num(values[row:], nan=np.nanmean(values)) + 0.5
        values[row + 1 :, 1] = np.nan
    return changed(series, **arrays)


def quick(kind):
    wanted = {"epochs": 2, "window": 3, "hidden": 3}
    return TrainOptions(**{name: value for name, value in wanted.items() if name in DESIGNS[kind].uses})


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    return {
        kind: train(kind, series_for(design.task), folder / f"my-{kind}", quick(kind))
        for kind, design in DESIGNS.items()
    }


def first_forecast(series, model, row):
    cases = []
    backtest(series, model, first=row, most=1, steps=2, watch=lambda _, case: cases.append(case))
    assert cases[0].row == row
    return cases[0].forecast


def test_changing_all_data_from_the_target_on_changes_no_forecast(trained):
    bundled = [model for model in Registry() if model.manifest.step == "1d"]
    for model in [*bundled, *(outcome.model for outcome in trained.values())]:
        series = series_for(model.manifest.task)
        forecast = first_forecast(series, model, 33)
        np.testing.assert_array_equal(first_forecast(changed_from(series, 33), model, 33), forecast)
        assert not np.array_equal(first_forecast(changed_from(series, 32), model, 33), forecast, equal_nan=True)


@pytest.mark.parametrize("kind", DESIGNS)
def test_the_test_period_changes_no_weight(kind, trained, tmp_path):
    series = series_for(DESIGNS[kind].task)
    again = train(kind, changed_from(series, FIRST_TEST_ROW), tmp_path / "again", quick(kind))
    assert again.model.manifest.sha256 == trained[kind].model.manifest.sha256
    assert again.score.rmse != trained[kind].score.rmse


def test_gyre_is_tuned_on_the_training_period_alone(tmp_path, monkeypatch):
    def watched(days, *rest, **settings):
        seen.append(days.time[-1])
        return fine_tune(days, *rest, **settings)

    seen, days = [], simulated_currents(START + DAY * np.arange(60), 4, 7)
    monkeypatch.setattr("oceanahead_training.train.fine_tune", watched)
    outcome = train("gyre", days, tmp_path / "tuned", TrainOptions(epochs=1))
    assert seen == [days.time[41]]
    assert (outcome.model.id.name, outcome.score.forecasts) == ("tuned", 18)
    assert outcome.notes[-1].startswith("Kept the")


def test_the_training_period_and_the_seed_do_change_weights():
    def weights(series, seed=0):
        return fit_site("p-att", series, {"epochs": 2, "seed": seed}).module.network.weight

    assert not torch.equal(weights(currents()), weights(changed_from(currents(), 20)))
    assert not torch.equal(weights(currents()), weights(currents(), seed=1))


@pytest.mark.parametrize(
    ("kind", "make"), [("p-att", lambda *given: current_samples(*given)[0]), ("bp", profile_samples)]
)
def test_no_training_window_holds_its_target(kind, make, trained):
    series, manifest = series_for(DESIGNS[kind].task), trained[kind].model.manifest
    ours, other = make(series, manifest), make(changed_from(series, 39), manifest)
    assert torch.equal(ours.windows, other.windows)
    assert not torch.equal(ours.targets[:, -1], other.targets[:, -1])


@pytest.mark.parametrize("kind", ["w-p-att", "cnn-gru"])
def test_serving_gives_each_cell_what_its_own_group_learned(kind, trained):
    days, model = currents(), trained[kind].model
    module = fit_site(kind, days.frames(slice(FIRST_TEST_ROW)), quick(kind).settings).module.eval()
    samples, groups = current_samples(days.frames(slice(FIRST_TEST_ROW)), model.manifest)
    served = forecast_currents(days.frames(slice(FIRST_TEST_ROW - 1)), model)
    scored = samples.weights[:, -1] > 0
    torch.testing.assert_close(
        groups(torch.tensor(served.u[:, None]), torch.tensor(served.v[:, None]))[:, 0][scored],
        module.network(samples.windows)[:, -1][scored],
    )


def test_a_cell_that_training_never_saw_keeps_its_last_value(trained):
    days = currents()
    land = np.isnan(days.u).all(axis=0)
    assert land.any()
    flooded = changed(days, u=np.where(land, np.float32(0.25), days.u), v=np.where(land, np.float32(-0.5), days.v))
    forecast = forecast_currents(flooded, trained["convlstm-f"].model)
    assert (set(forecast.u[0][land]), set(forecast.v[0][land])) == ({0.25}, {-0.5})


def test_a_folder_is_served_under_its_name_and_refuses_another_grid(trained):
    days, model = currents(), trained["w-p-att"].model
    body = {"lat": days.grid.lat.tolist(), "lon": days.grid.lon.tolist()}
    body |= {name: np.where(np.isnan(days.u), None, getattr(days, name))[-5:].tolist() for name in "uv"}
    with TestClient(create_app(Settings(model_dir=model.folder.parent)), base_url="http://127.0.0.1") as http:
        answer = http.post("/predict/current?model=my-w-p-att&steps=2", json=body).json()
        refusal = http.post("/predict/current?model=my-w-p-att", json=body | {"lat": (days.grid.lat + 1).tolist()})
    assert answer["model"]["name"] == "my-w-p-att"
    np.testing.assert_allclose(np.array(answer["u"], float), forecast_currents(days, model, 2).u, atol=1e-4)
    assert (refusal.status_code, refusal.json()["code"]) == (422, "wrong_grid")


def test_h_lstm_trains_on_thirteen_casts(tmp_path):
    outcome = train("h-lstm", casts(13), tmp_path / "trial", TrainOptions(epochs=20))
    assert outcome.score.forecasts == 4
    assert np.nanmax(abs(forecast_levels(casts(13), outcome.model).sound_speed - casts(14).sound_speed[-1])) < 2


@pytest.mark.parametrize(
    ("kind", "series", "options", "cause"),
    [
        ("p-att", currents().frames(slice(14)), {}, "needs at least 12 days in a row"),
        ("h-lstm", casts(4), {}, "needs at least 4 evenly spaced profiles"),
        ("p-att", currents(), {"omega": 0.5}, "p-att has no setting omega"),
        ("strata", casts(), {}, "no model 'strata' to train"),
        ("convlstm-f", simulated_currents(START + DAY * np.arange(20), 30, 30), {"hidden": 1024}, "smaller --hidden"),
    ],
)
def test_refusals_name_their_cause_and_leave_nothing(kind, series, options, cause, tmp_path):
    with pytest.raises(OceanAheadError, match=cause):
        train(kind, series, tmp_path / "model", TrainOptions(**options))
    assert not list(tmp_path.iterdir())


def test_an_interrupted_run_leaves_the_old_model_or_nothing(trained):
    def interrupt(done, most):
        assert {model.id.name for model in Registry(folder.parent)} == served
        raise KeyboardInterrupt

    folder = trained["p-att"].model.folder
    served = {model.id.name for model in Registry(folder.parent)}
    before = {path: path.is_file() and path.read_bytes() for path in folder.parent.rglob("*")}
    for target in (folder, folder.with_name("new")):
        with pytest.raises(KeyboardInterrupt):
            train("p-att", currents(), target, TrainOptions(), progress=interrupt)
    assert {path: path.is_file() and path.read_bytes() for path in folder.parent.rglob("*")} == before


def test_a_folder_that_is_not_a_model_is_never_replaced(tmp_path):
    (tmp_path / "thesis.tex").write_text("years of work")
    for target in (tmp_path, tmp_path / "thesis.tex"):
        with pytest.raises(InvalidInput, match="left as it is"):
            train("mean", casts(), target, TrainOptions())
    assert (tmp_path / "thesis.tex").read_text() == "years of work"


@pytest.mark.parametrize(("noise", "verdict"), [(0, "mine lost to persistence"), (0.5, "mine beat persistence")])
def test_the_command_ends_with_a_plain_verdict(noise, verdict, tmp_path, monkeypatch, capsys):
    """An average of past days lags a smooth current, and does better than the last day on a noisy one."""
    days = simulated_currents(START + DAY * np.arange(90), 4, 7)
    to_dataset(changed(days, u=days.u + np.random.default_rng(0).normal(0, noise, days.u.shape).astype("f"))).to_netcdf(
        tmp_path / "days.nc"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "sys.argv", ["oceanahead", "train", "w-p-att", "days.nc", "-o", "mine", "--epochs", "1", "--omega", "0.1"]
    )
    with pytest.raises(SystemExit) as stop:
        main()
    assert not stop.value.code
    assert capsys.readouterr().out.splitlines()[-1].startswith(verdict)
    assert Registry(tmp_path).get("current", "mine").manifest.settings["omega"] == 0.1
