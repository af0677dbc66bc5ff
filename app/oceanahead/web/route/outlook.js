// Where the glider may be: adrift if it stops, or anywhere that it can reach.

import { byId, el, fill, items, warning } from "../dom.js";
import { Downloads, namedFor } from "../downloads.js";
import { Job } from "../job.js";
import { place, placeInName } from "../position.js";
import { count, duration, moment, percent } from "../words.js";

export class Outlook {
  /** The drift or the reach on screen. */
  answer = null;
  #job = new Job(byId("outlook-status"));
  #downloads = new Downloads(byId("outlook-downloads"), (format, signal) => this.#fetchFile(format, signal));
  #fetchFile = null;
  #redraw;

  /** `fromForm()` resolves to the `sea` and the `options` that the route form gives. */
  constructor(redraw, fromForm) {
    this.#redraw = redraw;
    const form = byId("outlook-form");
    form.oninput = () => this.forget();
    form.onsubmit = (event) => {
      event.preventDefault();
      this.forget();
      const [kind, hours] = [event.submitter.value, form.elements.hours.valueAsNumber];
      this.#job.run("Working it out…", async (signal) => this.#ask(kind, hours, await fromForm(), signal));
    };
  }

  forget() {
    this.#job.cancel();
    this.#downloads.cancel();
    this.answer = null;
    byId("outlook").hidden = true;
    this.#redraw();
  }

  async #ask(kind, hours, { sea, options }, signal) {
    const ask = (query, until) => sea.plan(`plan/${kind}`, { ...options, hours }, query, until);
    const answer = (this.answer = await ask({}, signal));
    const start = answer.start ?? answer.track[0];
    this.#fetchFile = async (format, until) => {
      const file = await ask({ format }, until);
      await sea.source.checkUnchanged("current", until);
      return namedFor(file, `${kind}_${placeInName(start)}`, start.time);
    };
    const summary = kind === "drift" ? aboutDrift(answer, hours) : aboutReach(answer);
    fill(byId("outlook-summary"), summary, el("ul", { className: "notes" }, items(answer.notes)));
    byId("outlook").hidden = false;
    this.#redraw();
  }
}

function aboutDrift({ track, stranding_share, stranding_earliest }, hours) {
  const where = `Adrift for ${duration(hours)}, it ends near ${place(track.at(-1))}.`;
  const aground = () =>
    `It has a ${percent(stranding_share)} chance of running aground, from ${moment(stranding_earliest)} UTC.`;
  return [
    el("p", {}, `${where} The two areas hold it with a chance of 50% and 90%.`),
    stranding_share > 0 && warning(aground()),
  ];
}

const aboutReach = ({ areas }) =>
  el(
    "p",
    {},
    `Each outline is as far as it can get by the end of a day: ${count(areas.features.length, "day")} in all.`,
  );
