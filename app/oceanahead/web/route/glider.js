// A glider's logs: where it has been, and how well the currents matched what it measured.

import { formOf, request } from "../api.js";
import { byId, facts, fill } from "../dom.js";
import { Job } from "../job.js";
import { noteItems } from "../messages.js";
import { place } from "../position.js";
import { dateAndTime } from "../words.js";

export class Glider {
  /** Each has `lat`, `lon`, the measured `u` and `v`, and the `field`'s where it covers the dive. */
  dives = [];
  #job = new Job(byId("glider-status"));
  #redraw;

  constructor(redraw) {
    this.#redraw = redraw;
  }

  use(sea, dive_depth) {
    this.#job.cancel();
    this.dives = [];
    fill(byId("glider-facts"));
    fill(byId("glider-notes"));
    byId("glider").hidden = !sea?.logs.length;
    if (byId("glider").hidden) return;
    byId("glider-name").textContent = sea.logs.length > 1 ? `${sea.logs.length} logs` : sea.logs[0].name;
    this.#job.run("Comparing…", async (signal) => {
      // The track shows even if the currents cover none of it.
      const read = await request("inspect", {
        query: { task: "surfacings" },
        body: formOf({ files: sea.logs }),
        signal,
      });
      this.#show({ dives: read.surfacings });
      const parts = { surfacings: sea.logs };
      this.#show(await sea.source.send("plan/compare", "current", { options: { dive_depth }, parts, signal }));
    });
  }

  #show({ dives, scores = {}, notes = [] }) {
    this.dives = dives.map((dive) => ({ ...dive, field: Object.values(dive.forecasts ?? {})[0] }));
    const last = dives.at(-1);
    const [score] = Object.values(scores);
    const errors = [
      ["Error of these currents", score?.rmse],
      ["Error of assuming none", score?.zero_current_rmse],
      ["Error of the dive before", score?.last_dive_rmse],
    ].flatMap(([name, error]) => (error == null ? [] : [[name, `${error.toFixed(3)} m/s`]]));
    const figures = [
      ["Dives", String(dives.length)],
      ["Last fix", place(last)],
      ["Taken", dateAndTime(last.time)],
    ];
    fill(byId("glider-facts"), facts([...figures, ...errors]));
    fill(byId("glider-notes"), noteItems(notes));
    this.#redraw();
  }
}
