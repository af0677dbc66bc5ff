"""The page in headless Chromium, driven as a user drives it."""

import re
import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
WIDE, NARROW = {"width": 1360, "height": 860}, {"width": 360, "height": 740}
PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


def chromium_path():
    return shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@contextmanager
def chromium():
    """One tab, for all visits: opening another costs more than most tests do."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=OFFLINE)
        # Far from UTC, so that a time shown or sent in local time is caught.
        yield Tab(browser.new_page(timezone_id="Pacific/Auckland", has_touch=True, reduced_motion="reduce"))


class Tab:
    """For each visit, it keeps what the console complained of, every address asked for, and every download."""

    def __init__(self, page):
        self.page = page
        self.errors, self.requests, self.downloads = [], [], []
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda line: line.type == "error" and self.errors.append(f"{line.text} {line.location}"))
        page.on("pageerror", lambda error: self.errors.append(error.stack or error.message))
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("download", lambda file: self.downloads.append(file))

    def visit(self, url, viewport=WIDE):
        self.page.unroute_all()
        self.page.goto("about:blank")
        self.errors, self.requests, self.downloads = [], [], []
        self.page.set_viewport_size(viewport)
        self.page.goto(url)
        return self

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def wait(self, view="currents", state="ready"):
        expect(self[f"#{view}-view"]).to_have_attribute("data-state", state)
        return self

    def drop(self, *paths, until_listed=True):
        """Drag files from the desktop onto the page."""
        expect(self["#source option"].first).to_be_attached()
        data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
        session = self.page.context.new_cdp_session(self.page)
        for event in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": event, "data": data, "x": 200, "y": 400})
        if until_listed:
            expect(self["#files-status .busy"]).to_be_hidden()
            expect(self["#shelf"]).to_contain_text(Path(paths[0]).name)
        return self

    def replace_currents(self, path):
        self.page.get_by_role("button", name="Remove: Currents").click()
        return self.drop(path)

    def touch(self, *pixels):
        """One finger down at the first pixel, moved through the others, and lifted."""
        session = self.page.context.new_cdp_session(self.page)
        for number, (x, y) in enumerate(pixels):
            event = "touchMove" if number else "touchStart"
            session.send("Input.dispatchTouchEvent", {"type": event, "touchPoints": [{"x": x, "y": y}]})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def check_for_pushes(self):
        self.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    def on_map(self, right, down):
        """The pixel at these shares of the map's width and height."""
        self["#map"].scroll_into_view_if_needed()
        box = self["#map"].bounding_box()
        return box["x"] + right * box["width"], box["y"] + down * box["height"]

    def read_map(self, right, down):
        self.page.mouse.move(*self.on_map(right, down))
        self.next_frame()
        return self["#readout"].inner_text()

    def next_frame(self):
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def plan(self, start, goal):
        self["[name=start]"].fill(start)
        self["[name=goal]"].fill(goal)
        self["#plan"].click()

    def download(self, label):
        """The file's name and text."""
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=label, exact=True).click()
        return started.value.suggested_filename, Path(started.value.path()).read_text()

    def waypoints(self):
        """Those on screen, as degrees north and east."""
        expect(self["#route"]).to_be_visible()
        angles = re.findall(r"(\d+)°([\d.]+)′([NSEW])", self["#route-details table"].inner_text())
        degrees = [(int(whole) + float(minutes) / 60) * (-1 if side in "SW" else 1) for whole, minutes, side in angles]
        return list(zip(degrees[::2], degrees[1::2], strict=True))
