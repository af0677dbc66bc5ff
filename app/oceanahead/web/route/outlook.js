// Where the glider may be: adrift if it stops, or anywhere that it can reach.

import { byId, el, fill, warning } from "../dom.js";
import { Downloads, namedFor } from "../downloads.js";
import { Job } from "../job.js";
import { noteItems } from "../messages.js";
import { place, placeInName } from "../position.js";
import { duration, moment, percent } from "../words.js";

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
    const isFromLastFix = !options.start;
    const method = isFromLastFix ? "planOnObservations" : "plan";
    const ask = (query, until) => sea[method](`plan/${kind}`, { ...options, hours }, query, until);
    const answer = (this.answer = await ask({}, signal));
    const start = answer.start ?? answer.track[0];
    this.#fetchFile = async (format, until) => {
      const file = await ask({ format }, until);
      await sea.source.checkUnchanged("current", until);
      return namedFor(file, `${kind}_${placeInName(start)}`, start.time);
    };
    const span = `${duration(hours)} from ${moment(start.time)} UTC`;
    const [summary, ...dangers] = kind === "drift" ? aboutDrift(answer, span) : [aboutReach(span)];
    fill(
      byId("outlook-summary"),
      el("p", {}, summary),
      [...dangers, ...sea.caveats(isFromLastFix)].filter(Boolean).map(warning),
      el("ul", { className: "notes" }, noteItems(answer.notes)),
    );
    byId("outlook").hidden = false;
    this.#redraw();
  }
}

/** The outcome, and then each danger. */
function aboutDrift({ track, stranding_share, stranding_earliest, keep_out_share }, span) {
  const chance = (share, what) => share > 0 && `It has a ${percent(share)} chance of ${what}.`;
  return [
    `Adrift for ${span}, it ends near ${place(track.at(-1))}. The two areas hold it with a chance of 50% and 90%.`,
    stranding_earliest && chance(stranding_share, `running aground, from ${moment(stranding_earliest)} UTC`),
    chance(keep_out_share, "entering a keep-out area"),
  ];
}

const aboutReach = (span) => `The outline is as far as it can get in ${span}. Any inside it mark each day.`;
