"""The manual's examples run as they are written, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from oceanahead.errors import OceanAheadError
from tests.support import EXAMPLES, Server

ROOT = EXAMPLES.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# gliders.md needs a real download, so the route tests run it.
WITH_EXAMPLES = [page for page in PAGES if page.stem != "gliders" and re.search("```(sh|python)", page.read_text())]
# Left alone, curl succeeds whatever the service answers.
STRICT_SHELL = 'set -o pipefail; curl() { command curl --silent --show-error --fail "$@"; }\n'


@pytest.fixture
def server():
    """A new one for each page, as examples leave sites behind."""
    with Server() as running:
        yield running


def run_examples(text, server, folder):
    (folder / "examples").symlink_to(EXAMPLES)
    blocks = re.findall(r"```(sh|python)\n(.*?)```", text.replace("http://127.0.0.1:8000", server.url), re.DOTALL)
    assert blocks
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in blocks:
        # The fixture has done the installing and the serving.
        code = re.sub(r"^(git|cd|make) .*$", "", code, flags=re.MULTILINE)
        command = ["bash", "-euc", STRICT_SHELL + code] if language == "sh" else [sys.executable, "-c", code]
        result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300)
        assert result.returncode == 0, f"{code}\n{result.stdout[-1000:]}\n{result.stderr}"


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run(page, server, tmp_path):
    run_examples(page.read_text(), server, tmp_path)


def test_an_example_that_the_service_refuses_fails(server, tmp_path):
    with pytest.raises(AssertionError, match="404"):
        run_examples("```sh\ncurl http://127.0.0.1:8000/no/such/route | cat\n```", server, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_error_code_has_its_line_and_no_line_is_left_over():
    source = "".join(path.read_text() for folder in ("app", "training") for path in (ROOT / folder).rglob("*.py"))
    classes = "|".join(kind.__name__ for kind in OceanAheadError.__subclasses__())
    raised = set(re.findall(rf'(?:{classes}|Refusal)\(\s*"(\w+)"', source))
    listed = set(re.findall(r"^- `(\w+)`", (ROOT / "docs/errors.md").read_text(), re.MULTILINE))
    assert raised - listed == set()
    assert {code for code in listed if f'"{code}"' not in source} == set()
