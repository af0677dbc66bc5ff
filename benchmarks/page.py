"""How soon the page shows the demo, and how it answers with a simulated 500 × 500 field.

python -m benchmarks.page
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.bodies import eddies
from benchmarks.tables import print_table
from oceanahead.write import safetensors
from tests.support import Server
from tests.web.browser import Tab, chromium

SIDE = 500
REPEATS = 30


def seconds(action) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def busy_ms(tab: Tab, action) -> list[float]:
    """The page's processor time for each repeat of an action, up to the frame that shows it."""
    session = tab.page.context.new_cdp_session(tab.page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def used() -> float:
        return next(
            m["value"] for m in session.send("Performance.getMetrics")["metrics"] if m["name"] == "TaskDuration"
        )

    times = []
    for repeat in range(REPEATS):
        before = used()
        action(repeat)
        tab.next_frame()
        times.append(1000 * (used() - before))
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium() as tab:
        field = Path(folder, "field.safetensors")
        field.write_bytes(safetensors.write_currents(eddies(SIDE)))
        settings = {"OCEANAHEAD_DATABASE_URL": f"sqlite:///{folder}/sites.db", "OCEANAHEAD_LOG_LEVEL": "warning"}
        with Server("--demo", env=settings) as server:
            waits = {
                "The demo drawn, first visit to a new service": lambda: tab.visit(server.url).wait(),
                "The demo drawn, later visits": lambda: (tab.page.reload(), tab.wait()),
                "A first route on the demo": lambda: (tab.plan("36, -40.5", "36.3, -39"), tab.waypoints()),
                f"{SIDE} × {SIDE} dropped, to ten days drawn": lambda: (tab.drop(field), tab.wait()),
                "A route on it": lambda: (tab.plan("36, -40.5", "36.3, -39"), tab.waypoints()),
            }
            print_table(["Wait", "Seconds"], ([name, f"{seconds(action):.1f}"] for name, action in waits.items()))

            x, y = tab.on_map(0.5, 0.3)
            keys, mouse = tab.page.keyboard, tab.page.mouse
            actions = {
                "Move the day slider": ("#day", lambda n: keys.press("ArrowLeft" if n % 18 >= 9 else "ArrowRight")),
                "Change the layer": ("#layer", lambda n: keys.press("ArrowUp" if n % 2 else "ArrowDown")),
                "Read values under the pointer": ("#map", lambda n: mouse.move(x + 3 * n, y)),
                "Zoom": ("#map", lambda n: keys.press("-" if n % 10 >= 5 else "+")),
            }
            rows = []
            for name, (control, action) in actions.items():
                tab[control].focus()
                times = busy_ms(tab, action)
                rows.append([name, f"{median(times):.0f}", f"{max(times):.0f}"])
            print_table([f"On {SIDE} × {SIDE}", "Median, ms of CPU", "Worst"], rows)
            sys.exit("\n".join(tab.errors) or None)


if __name__ == "__main__":
    main()
