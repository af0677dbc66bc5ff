// The view of sound speed: recent casts, the forecast for one step, and its files.

import { Problem } from "../api.js";
import { byId, facts, fill, filledIn, warning } from "../dom.js";
import { Downloads, namedFor } from "../downloads.js";
import { eachFrame, readOut } from "../plot.js";
import { place, placeInName, typedPosition } from "../position.js";
import { MissingSite } from "../sources.js";
import { ForecastView } from "../view.js";
import { dateAndTime, metres, number, typedTime } from "../words.js";
import { BAND, ProfilePlot } from "./profile.js";

const STEPS = 12;
const CHART = "chart";
const UPPER_OCEAN = 300;

export class SoundView extends ForecastView {
  extras = ["bathymetry"];
  #slider = byId("step");
  #bottom = byId("bottom");
  #place = byId("sound-place");
  #time = byId("sound-time");
  #plots = ["upper-profile", "whole-profile"].map((id) => new ProfilePlot(byId(id), (...at) => this.#point(...at)));
  #step = 0;
  #casts = null;
  #shown = null;
  #profile = null;

  constructor(models, page) {
    super("sound", "ssp", models, page);
    const drawSoon = eachFrame(() => this.#drawStep());
    this.#slider.oninput = () => {
      this.#step = this.#slider.value - 1;
      drawSoon();
    };
    this.#bottom.onchange = this.#place.onchange = this.#time.onchange = () => this.update();
    new Downloads(byId("sound-downloads"), (format, signal) => this.#fetchFile(format, signal));
    byId("bellhop").onsubmit = (event) => event.preventDefault();
  }

  get settings() {
    return { step: this.#step, bottom: this.#bottom.value, position: this.#place.value, time: this.#time.value };
  }

  set settings({ step = 0, bottom = this.source.description?.simulated ? CHART : "", position = "", time = "" } = {}) {
    [this.#step, this.#bottom.value, this.#place.value, this.#time.value] = [step, bottom, position, time];
  }

  /** With a position and no casts, the atlas answers. */
  get hasData() {
    return super.hasData || (Boolean(this.#place.value.trim()) && !(this.source instanceof MissingSite));
  }

  moveTo(position, time) {
    this.settings = { bottom: CHART, position: typedPosition(position), time: typedTime(time) };
    this.update();
  }

  reset() {
    this.#casts = null;
  }

  extrasChanged() {
    this.update();
  }

  async load(signal) {
    const position = this.#place.value.trim();
    const query = { model: this.model.value, bottom_depth: seabedIn(this.#bottom.value), position };
    const at = this.#time.value.trim() || (this.source.has("ssp") ? "" : "now");
    const answer = await this.#forecast(at ? { ...query, at } : { ...query, steps: STEPS }, signal);
    if (!this.#casts || position !== this.#shown.query.position)
      this.#casts = this.source.has("ssp") ? await this.source.recentCasts({ position }, signal) : [];
    this.#shown = { query, answer };
    this.#slider.max = answer.time.length;
    this.#slider.parentElement.hidden = answer.time.length < 2;
    byId("band-key").hidden = !answer.sound_speed_std;
    byId("extended-key").hidden = answer.extended_below === null;
    byId("latest-key").hidden = !this.#casts.length;
    byId("earlier-key").hidden = this.#casts.length < 2;
    Object.assign(byId("latest-cast-time"), { disabled: !this.#casts.length, value: this.#casts.at(-1)?.time ?? "" });
    fill(byId("seabed-warning"), this.#cutShort(answer.depth.at(-1)));
    this.showNotes(answer);
    this.#drawStep();
  }

  #forecast(query, signal) {
    const bathymetry = query.bottom_depth === CHART ? this.files.of("bathymetry") : [];
    if (this.source.has("ssp") && !bathymetry.length) return this.source.forecast("ssp", query, signal);
    return this.source.sendCasts("predict/ssp", { parts: { bathymetry }, query, signal });
  }

  #cutShort(bottom) {
    const deepestOf = ({ depth, sound_speed }) => depth[sound_speed.findLastIndex((speed) => speed !== null)];
    const deepest = Math.max(...this.#casts.map(deepestOf));
    const words = `The casts reach ${metres(deepest)}, which is below this seabed. The profile stops at ${metres(bottom)}.`;
    return this.#bottom.value.trim() && deepest > bottom + 1 && warning(words);
  }

  #drawStep() {
    const { answer } = this.#shown;
    const step = Math.min(this.#step, answer.time.length - 1);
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
    this.#slider.value = step + 1;
    this.#slider.ariaValueText = byId("step-name").textContent = `+${step + 1} · ${dateAndTime(answer.time[step])}`;
    fill(byId("acoustics"), facts(figuresOf(answer, step)));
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

  /** The click that leaves a field also starts a new forecast, so the file waits for that to be on screen. */
  async #fetchFile(format, signal) {
    await this.settled;
    if (this.section.dataset.state !== "ready") throw new Problem("Nothing was saved: there is no profile to save.");
    const profile = this.#profile;
    const { answer, step } = profile;
    const run = format === "bellhop" ? filledIn(byId("bellhop")) : {};
    const { source } = this;
    const file = await this.#forecast({ ...this.#shown.query, ...run, at: answer.time[step], format }, signal);
    await source.checkUnchanged("ssp", signal);
    if (profile !== this.#profile) throw new Problem("Nothing was saved: the profile on screen changed meanwhile.");
    const where = answer.lat == null ? source.name : placeInName(answer);
    return namedFor(file, ["sound-speed", where].filter(Boolean).join("_"), answer.time[step]);
  }
}

function figuresOf(answer, step) {
  const acoustics = answer.acoustics[step];
  const { sonic_layer_range, cutoff_frequency, depth_excess, harmonic_mean } = acoustics;
  const depth = (name) => (acoustics[name] === null ? "None" : metres(acoustics[name]));
  return [
    ["Valid at", dateAndTime(answer.time[step])],
    answer.lat != null && ["Position", place(answer)],
    ["Sonic layer depth", depth("sonic_layer_depth")],
    sonic_layer_range?.[1] && ["Its 90% range", sonic_layer_range.map(metres).join(" to ")],
    cutoff_frequency && ["Its cutoff frequency", `${number(cutoff_frequency)} Hz`],
    ["Channel axis", depth("channel_axis_depth")],
    ["Critical depth", depth("critical_depth")],
    depth_excess !== null && ["Depth excess", metres(depth_excess)],
    harmonic_mean && ["Harmonic mean", `${harmonic_mean.toFixed(1)} m/s`],
    ["Taken as the seabed", metres(answer.depth.at(-1))],
  ].filter(Boolean);
}

/** Metres, `chart`, or nothing. A number field would read `3km` as 3, and `abc` as nothing. */
function seabedIn(typed) {
  const text = typed.trim().toLowerCase();
  if (["", CHART].includes(text)) return text;
  const [, depth] = /^(\d+(?:\.\d+)?) ?m?$/.exec(text) ?? [];
  if (!depth) throw new Problem(`Seabed: type its depth in metres, such as 3000, or the word ${CHART}.`);
  return depth;
}
