"""`python -m tests.web.screenshot docs/screenshot.png` draws the README's picture, of the simulated demo."""

import io
import sys
import tempfile

from PIL import Image

from tests.support import Server
from tests.web.browser import chromium

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chromium() as tab:
        settings = {"OCEANAHEAD_DATABASE_URL": f"sqlite:///{folder}/sites.db", "OCEANAHEAD_LOG_LEVEL": "warning"}
        with Server("--demo", env=settings) as server:
            tab.visit(server.url, {"width": 1360, "height": 880}).wait()
            tab.plan("", "36.3, -39.5")
            tab.waypoints()
            tab["#day"].fill("30")
            tab.read_map(0.8, 0.6)
            picture = Image.open(io.BytesIO(tab.page.screenshot()))
    # Steps of 3 in each colour do not show, and shrink the file by a fifth.
    picture.point(lambda value: value // 3 * 3).save(sys.argv[1], optimize=True)
