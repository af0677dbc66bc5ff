"""The manual's examples run as they are written, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import EXAMPLES, Server

ROOT = EXAMPLES.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The others need a user's own files or a Docker engine; gliders.md is run with the route tests.
SELF_CONTAINED = ["README.md", "docs/http.md", "docs/cli.md", "docs/python.md", "docs/sites.md"]


@pytest.fixture
def server():
    """A new one for each page, as examples leave sites behind."""
    with Server() as running:
        yield running


@pytest.mark.parametrize("page", SELF_CONTAINED)
def test_the_examples_run(page, server, tmp_path):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    text = (ROOT / page).read_text().replace("http://127.0.0.1:8000", server.url)
    blocks = re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL)
    assert blocks
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in blocks:
        # The fixture has done the installing and the serving.
        code = re.sub(r"^(git|cd|make) .*$", "", code, flags=re.MULTILINE)
        command = ["bash", "-euc", code] if language == "sh" else [sys.executable, "-c", code]
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
        assert result.returncode == 0, f"{code}\n{result.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
