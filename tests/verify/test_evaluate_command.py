import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from typer.testing import CliRunner

from oceanahead.cli.main import app
from oceanahead.demo.ocean import simulated_currents, simulated_profiles
from oceanahead.errors import InvalidInput
from oceanahead.inference.registry import BUNDLED_DIR
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY
from oceanahead.write.currents import netcdf as currents_netcdf
from oceanahead.write.profiles import netcdf as profiles_netcdf
from tests.support import changed, need, run_cli

DAYS = np.datetime64("2024-01-01", "s") + DAY * np.arange(50)
GRID = simulated_currents(DAYS, 6, 8)


def evaluate(*arguments):
    return CliRunner().invoke(app, ["evaluate", *map(str, arguments)], catch_exceptions=False).stdout


def saved(field, path):
    path.write_bytes(currents_netcdf.write(field))
    return path


def copy_of_model(folder, **changes):
    shutil.copytree(BUNDLED_DIR / "p-att", folder)
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | changes))
    return folder


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    return saved(GRID, tmp_path_factory.mktemp("data") / "sea.nc")


@pytest.fixture(scope="module")
def casts(tmp_path_factory):
    months = (np.datetime64("2018-01") + np.arange(60)).astype("datetime64[s]")
    path = tmp_path_factory.mktemp("data") / "casts.nc"
    path.write_bytes(profiles_netcdf.write(simulated_profiles(months, np.array([0.0, 20, 100, 500, 1500]))))
    return path


def test_the_table_has_persistence_and_needs_no_torch(grid, tmp_path):
    (tmp_path / "torch.py").write_text("raise SystemExit('torch was imported')")
    done = run_cli("evaluate", grid, "--model", "p-att", "--steps", 2, env={"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 0, done.stderr
    rows = [line.split()[:3] for line in done.stdout.splitlines()]
    assert ["p-att", "1", "12"] in rows
    assert ["persistence", "2", "11"] in rows
    assert "12 of 12" in done.stderr


def test_json_is_all_that_standard_output_holds(casts):
    answer = json.loads(evaluate(casts, "--format", "json", "--steps", 1, "--from", "2022-01-01"))
    default, baseline = answer["scores"]
    assert (answer["task"], answer["scored"][0]) == ("ssp", "2022-01-01T00:00:00Z")
    assert (baseline["model"], baseline["forecasts"], baseline["coverage"]) == ("persistence", 12, None)
    assert default["ratio"] == pytest.approx(default["rmse"] / baseline["rmse"])


@pytest.mark.parametrize(
    ("manifest", "said"),
    [
        ({"training_period": "2024-01-01 to 2024-02-10"}, "from 2024-02-08 to 2024-02-10. If those were"),
        ({"training_data": ["sea (a producer), 2024-01-01 to 2024-02-10"]}, "not held out.*--from 2024-02-11"),
        ({"training_data": ["sea.nc"]}, "nothing tells"),
        ({"training_data": ["sea.nc"], "training_period": "2024-01-01 to 2024-02-07"}, None),
        ({"training_data": ["seaside, 2024-01-01 to 2024-02-10"]}, None),
    ],
)
def test_says_when_a_model_trained_on_the_scored_period(grid, tmp_path, manifest, said):
    model = copy_of_model(tmp_path / "mine", **{"training_data": [], "training_period": None} | manifest)
    warnings = json.loads(evaluate(grid, "--model", model, "--steps", 1, "--format", "json"))["warnings"]
    assert [bool(re.search(said, warning)) for warning in warnings] == [True] * bool(said)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--model", "nothing"], "no current model 'nothing'"),
        (["--steps", 11], "up to 10 days"),
        (["--skip", 1], "skip"),
        (["--skip", 0.5, "--from", "2024-02-01"], "not both"),
        (["--from", "2025-01-01"], "ends on 2024-02-19"),
        (["--until", "2024-01-03"], "has 3 days"),
        (["-o", "report.pdf"], "html or json"),
    ],
)
def test_refusals_name_the_cause(grid, arguments, cause):
    with pytest.raises(InvalidInput, match=cause):
        evaluate(grid, *arguments)


@pytest.mark.parametrize(
    ("field", "sections"),
    [
        (Field.of(u=GRID.u[:, 2], v=GRID.v[:, 2]), {"Error map"}),
        (Field.of(u=GRID.u[:, 2, 4:], v=GRID.v[:, 2, 4:], time=DAYS, depth=np.arange(4.0)), {"Error by depth"}),
        (changed(GRID, u=GRID.u * 0, v=GRID.v * 0), {"Error map"}),
    ],
    ids=["bare points", "mooring", "still water"],
)
def test_every_layout_gets_a_report(tmp_path, field, sections):
    page = evaluate(saved(field, tmp_path / "a.nc"), "--model", "p-att", "--most", 3, "--format", "html")
    assert {name for name in ("Error map", "Error by depth") if f"<h2>{name}" in page} == sections


def test_reports_stand_alone_in_a_browser_and_names_stay_text(casts, tmp_path):
    browser = shutil.which("chromium")
    need(browser, "chromium")
    name = "<img src=x onerror=alert(1)>$x^$\"'"
    model = copy_of_model(tmp_path / name, description="<b>bold</b>")
    evaluate(saved(GRID, tmp_path / f"{name}.nc"), "--model", model, "-o", tmp_path / "currents.html")
    evaluate(casts, "-o", tmp_path / "ssp.html")
    expected = {
        "currents.html": {"Error by step", "Error map", "Series at three points", "Error histogram"},
        "ssp.html": {"Error by step", "Profiles", "Error by depth", "12-month forecast at 20 m"},
    }
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page(viewport={"width": 390, "height": 800})
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        for file, headings in expected.items():
            page.goto((tmp_path / file).as_uri())
            assert headings <= set(page.locator("h2").all_inner_texts())
            assert page.evaluate("document.images.length > 6 && [...document.images].every(i => i.naturalWidth > 0)")
            assert page.evaluate("document.documentElement.scrollWidth") == 390
            if file == "currents.html":
                assert page.inner_text("h1") == f"Backtest of {name}.nc"
                assert page.inner_text("td") == name
                assert page.locator("b, [onerror]").count() == 0
    assert [Path(url).name for url in fetched] == list(expected)
