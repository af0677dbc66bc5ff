// The view of currents: which time, depth and layer the map shows.

import { byId, fill } from "../dom.js";
import { Downloads, namedFor } from "../downloads.js";
import { Job } from "../job.js";
import { eachFrame } from "../plot.js";
import { placeInName } from "../position.js";
import { Planner } from "../route/planner.js";
import { Sea } from "../route/sea.js";
import { Seabed } from "../route/seabed.js";
import { showSection } from "../sound/section.js";
import { ForecastView } from "../view.js";
import { fullMoment, HOUR, metres, weekday } from "../words.js";
import { layOut } from "./field.js";
import { LAYERS, showColourBar, topOf } from "./layers.js";
import { CurrentMap } from "./map.js";

const AVERAGE = "average";

export class CurrentsView extends ForecastView {
  extras = ["surfacings", "bathymetry", "keep_out", "unknown"];
  #map = new CurrentMap();
  #slider = byId("day");
  #level = byId("level");
  #layer = byId("layer");
  #ahead = byId("ahead");
  #seabedJob = new Job(byId("seabed-status"));
  #downloads = new Downloads(byId("currents-downloads"), (format, signal) => this.#fetchFile(format, signal));
  #planner;
  #sea = null;
  #seabed = null;
  /** The frame and the level that the user chose, which outlast any one forecast. */
  #step = 0;
  #chosenLevel = null;
  /** Each is `{ query, answer, layout }`: the forecast on all its levels, and over the dive. */
  #whole = null;
  #average = null;
  #shown = null;

  constructor(models, page) {
    super("currents", "current", models, page);
    this.#planner = this.#map.overlay = new Planner({
      redraw: this.#map.redrawMarks,
      seabedChanged: () => {
        this.#loadSeabed();
        if (this.#level.value === AVERAGE) this.update();
      },
      showSoundAt: (place) => page.showSoundAt(place, this.#time),
      showSection: (waypoints) => showSection(this.source, this.files, waypoints),
    });
    const drawSoon = eachFrame(() => this.#draw());
    this.#slider.oninput = () => {
      this.#step = this.#slider.value - 1;
      drawSoon();
    };
    this.#level.onchange = () => {
      this.#chosenLevel = this.#level.value;
      this.update();
    };
    this.#layer.onchange = this.#ahead.onchange = () => this.update();
  }

  get settings() {
    return { step: this.#step, level: this.#chosenLevel, plan: this.#planner.settings };
  }

  set settings({ step = 0, level = null, plan } = {}) {
    [this.#step, this.#chosenLevel, this.#planner.settings] = [step, level, plan];
  }

  extrasChanged() {
    this.#useSea();
  }

  reset() {
    fill(this.#level);
    this.#dropForecast();
  }

  #dropForecast() {
    this.#downloads.cancel();
    this.#whole = this.#average = null;
    this.#useSea();
  }

  async load(signal) {
    this.#downloads.cancel();
    const query = { model: this.model.value, steps: this.#ahead.value, format: "safetensors" };
    if (JSON.stringify(this.#whole?.query) !== JSON.stringify(query)) {
      this.#dropForecast();
      this.#whole = await this.#fetch(query, signal);
      this.#offerChoices();
      this.#useSea();
    }
    const { diveDepth } = this.#planner;
    const isAverage = this.#level.value === AVERAGE;
    if (isAverage && this.#average?.query.depth_average !== diveDepth) {
      this.#average = await this.#fetch({ ...query, depth_average: diveDepth }, signal);
    }
    if (this.#whole.answer.depth) this.#level[0].text = `Mean, 0–${metres(diveDepth)}`;
    this.#present(isAverage ? this.#average : this.#whole, isAverage ? 0 : Number(this.#level.value));
  }

  async #fetch(query, signal) {
    const answer = await this.source.forecast("current", query, signal);
    return { query, answer, layout: layOut(answer) };
  }

  #useSea() {
    this.#sea = this.#whole && new Sea(this.source, this.files, this.#whole);
    this.#planner.use(this.#sea);
    this.#loadSeabed();
  }

  #loadSeabed() {
    this.#seabedJob.cancel();
    this.#seabed = null;
    if (!this.#sea?.forecast.layout.isRoutable) return;
    this.#seabedJob.run("", async (signal) => {
      this.#seabed = await Seabed.of(this.#sea, this.#planner.seabedOptions, signal);
      if (this.section.dataset.state === "ready") this.#showAll();
    });
  }

  #offerChoices() {
    const { answer, layout } = this.#whole;
    const { depth, u_std } = answer;
    const levels = Array.from(depth ?? [], (level, index) => new Option(metres(level), index));
    levels.sort((a, b) => depth[a.value] - depth[b.value]);
    const choices = layout.isMooring ? [new Option("All depths", 0)] : levels;
    fill(this.#level, depth ? [new Option("Mean", AVERAGE), choices] : new Option("No levels", 0));
    const usual = layout.isMooring || levels.length < 2 ? "0" : AVERAGE;
    this.#level.value = [...this.#level].some(({ value }) => value === this.#chosenLevel) ? this.#chosenLevel : usual;
    this.#level.disabled = !depth;
    const [, uncertainty, seabed] = this.#layer;
    [uncertainty.disabled, seabed.disabled] = [!u_std, !layout.isRoutable];
    if (this.#layer.selectedOptions[0].disabled) this.#layer.value = "speed";
  }

  #present({ query, answer, layout }, level) {
    const scales = { speed: topOf(LAYERS.speed, answer, layout, level) };
    if (this.#layer.value === "uncertainty") scales.uncertainty = topOf(LAYERS.uncertainty, answer, layout, level);
    this.#shown = { query, answer, layout, level, scales, layerName: this.#layer.value };
    this.#slider.max = layout.steps;
    byId("seabed-key").hidden = level === layout.shallowest || !layout.isSmooth;
    this.#showAll();
  }

  #showAll() {
    const [{ model, notes }, seabed] = [this.#shown.answer, this.#seabed];
    this.showNotes({ model, notes: [...notes, ...(seabed?.notes ?? [])] });
    byId("shallows-key").hidden = !seabed?.hasShallows;
    byId("unsounded-key").hidden = !seabed?.hasUnsounded;
    if (seabed) byId("shallows-name").textContent = `Shallower than ${metres(seabed.minDepth)}`;
    this.#draw();
  }

  get #shownStep() {
    return Math.min(this.#step, this.#shown.layout.steps - 1);
  }

  /** A daily mean holds at noon. */
  get #time() {
    const { answer, layout } = this.#shown;
    return Number(answer.time[this.#shownStep]) + (layout.isHourly ? 0 : 12 * HOUR);
  }

  #draw() {
    const { answer, layout, level, scales } = this.#shown;
    const seabed = this.#seabed;
    const layerName = this.#shown.layerName === "seabed" && !seabed ? "speed" : this.#shown.layerName;
    const layer = LAYERS[layerName];
    const scale = scales[layerName] ?? topOf(layer, seabed, seabed.layout, 0);
    const step = this.#shownStep;
    const slice = (name, at = level) =>
      answer[name]?.subarray(layout.start(step, at), layout.start(step, at) + layout.size);
    const [u, v, u_std, v_std] = ["u", "v", "u_std", "v_std"].map((name) => slice(name));
    const stamp = answer.time[step];
    this.#map.show(layout, {
      ...{ u, v, u_std, v_std, surface: slice("u", layout.shallowest), seabed, step },
      coloured: layer === LAYERS.seabed ? null : layer.parts.map((name) => slice(name)),
      shades: layer.shades,
      top: scale.top,
      fastest: scales.speed.top,
      time: this.#time,
    });
    showColourBar(byId("colour-bar"), layer, scale);
    this.#slider.value = step + 1;
    const when = layout.isHourly ? `+${step + 1} h · ${fullMoment(stamp)}` : `+${step + 1} d · ${weekday(stamp)}`;
    this.#slider.ariaValueText = byId("day-name").textContent = when;
  }

  async #fetchFile(format, signal) {
    const [{ query, answer }, { source }] = [this.#shown, this];
    const file = await source.forecast("current", { ...query, format }, signal);
    await source.checkUnchanged("current", signal);
    const middle = (axis) => axis[axis.length >> 1];
    const where = source.name || (answer.lat && placeInName({ lat: middle(answer.lat), lon: middle(answer.lon) }));
    return namedFor(file, ["currents", where].filter(Boolean).join("_"), answer.time[0]);
  }
}
