// The view of sound speed: recent casts, the forecast for one step, and its files.

import { Problem } from "../api.js";
import { byId, facts, fill, filledIn, onDownload, save } from "../dom.js";
import { eachFrame, readOut } from "../plot.js";
import { ForecastView } from "../view.js";
import { dateAndTime, metres, number } from "../words.js";
import { BAND, ProfilePlot } from "./profile.js";

const STEPS = 12;
// The simulated sea has no seabed of its own; a real one is for the user to give.
const SIMULATED_SEABED = 4000;
const UPPER_OCEAN = 300;

export class SoundView extends ForecastView {
  #step = byId("step");
  #bottom = byId("bottom");
  #plots = ["upper-profile", "whole-profile"].map((id) => new ProfilePlot(byId(id), (...at) => this.#point(...at)));
  #casts = null;
  #shown = null;
  #profile = null;

  constructor(models, open) {
    super("sound", "ssp", models, open);
    this.#step.oninput = eachFrame(() => this.#drawStep());
    this.#bottom.onchange = () => this.update();
    byId("bellhop").onsubmit = (event) => event.preventDefault();
    onDownload(byId("sound-downloads"), (format) => this.#download(format));
  }

  reset(isSameSite) {
    this.#casts = null;
    if (isSameSite) return;
    this.#step.value = 1;
    this.#bottom.value = this.source.description?.simulated ? SIMULATED_SEABED : "";
  }

  async load(signal) {
    if (this.#bottom.validity.badInput) throw new Problem("The seabed's depth is not a number.");
    const query = { model: this.model.value, bottom_depth: this.#bottom.value };
    const answer = await this.source.forecast("ssp", { ...query, steps: STEPS }, signal);
    this.#casts ??= await this.source.recentCasts(signal);
    this.#shown = { query, answer };
    byId("band-key").hidden = !answer.sound_speed_std;
    byId("extended-key").hidden = answer.extended_below === null;
    byId("earlier-key").hidden = this.#casts.length < 2;
    this.showNotes(answer);
    this.#drawStep();
  }

  #drawStep() {
    const { answer } = this.#shown;
    const step = this.#step.value - 1;
    const acoustics = answer.acoustics[step];
    this.#profile = { answer, step, acoustics, casts: this.#casts };
    const bottom = answer.depth.at(-1);
    const deepestLayer = Math.max(...answer.acoustics.map((each) => each.sonic_layer_depth));
    const upper = Math.max(UPPER_OCEAN, deepestLayer < bottom / 4 ? 1.3 * deepestLayer : 0);
    const [near, whole] = this.#plots;
    near.element.hidden = bottom < 2 * upper;
    near.show(this.#profile, [0, upper], `Sound speed in m/s, top ${metres(upper)}`);
    whole.show(this.#profile, [near.element.hidden ? 0 : upper, bottom], "Sound speed in m/s, whole column");
    this.#point(null);
    this.#step.ariaValueText = byId("step-name").textContent = `+${step + 1} · ${dateAndTime(answer.time[step])}`;
    const known = (value, write = metres) => (value === null ? "None" : write(value));
    const figures = [
      ["Sonic layer depth", known(acoustics.sonic_layer_depth)],
      ["Its cutoff frequency", known(acoustics.cutoff_frequency, (hertz) => `${number(hertz)} Hz`)],
      ["Channel axis", known(acoustics.channel_axis_depth)],
      ["Critical depth", known(acoustics.critical_depth)],
      ["Depth excess", known(acoustics.depth_excess)],
      ["Taken as the seabed", metres(bottom)],
    ];
    fill(byId("acoustics"), facts(figures));
  }

  #point(level, byKeyboard = false) {
    for (const plot of this.#plots) plot.mark(level);
    readOut(
      byId("sound-readout"),
      level !== null && this.#valuesAt(level),
      "Point at a profile to read values.",
      byKeyboard,
    );
  }

  #valuesAt(level) {
    const {
      answer: { depth, sound_speed, sound_speed_std, extended_below },
      step,
    } = this.#profile;
    const speed = sound_speed[step][level];
    const edges =
      sound_speed_std && [-BAND, BAND].map((reach) => (speed + reach * sound_speed_std[step][level]).toFixed(1));
    const isExtended = depth[level] > (extended_below ?? Infinity);
    const parts = [metres(depth[level]), `${speed.toFixed(1)} m/s`, edges && `90% band ${edges.join(" to ")}`];
    return [...parts, isExtended && "extended, not forecast"].filter(Boolean).join(" · ");
  }

  /** A format that holds one profile gives the last step asked for, so that is the step on screen. */
  #download(format) {
    if (format === "bellhop" && !byId("bellhop").reportValidity()) return;
    const run = format === "bellhop" ? filledIn(byId("bellhop")) : {};
    const query = { ...this.#shown.query, ...run, steps: this.#step.value, format };
    this.saving.run("Writing the file…", async (signal) => save(await this.source.forecast("ssp", query, signal)));
  }
}
