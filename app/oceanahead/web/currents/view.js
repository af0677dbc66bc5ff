// The view of currents: which day, depth and layer the map shows.

import { byId, fill, onDownload, save } from "../dom.js";
import { eachFrame } from "../plot.js";
import { Planner } from "../route/planner.js";
import { ForecastView } from "../view.js";
import { metres, weekday } from "../words.js";
import { layOut } from "./field.js";
import { LAYERS, showColourBar, topOf } from "./layers.js";
import { CurrentMap } from "./map.js";

const STEPS = 10;
const AVERAGE = "average";

export class CurrentsView extends ForecastView {
  #map = new CurrentMap();
  #planner;
  #day = byId("day");
  #level = byId("level");
  #layer = byId("layer");
  /** Each is `{ query, answer, layout }`: the forecast on all its levels, and over the dive. */
  #whole = null;
  #average = null;
  #shown = null;

  constructor(models, open) {
    super("currents", "current", models, open);
    this.#planner = this.#map.overlay = new Planner({
      redraw: this.#map.redrawMarks,
      diveChanged: () => this.#level.value === AVERAGE && this.update(),
    });
    this.#day.oninput = eachFrame(() => this.#drawDay());
    this.#level.onchange = this.#layer.onchange = () => this.update();
    onDownload(byId("currents-downloads"), (format) => {
      const work = async (signal) =>
        save(await this.source.forecast("current", { ...this.#shown.query, format }, signal));
      this.saving.run("Writing the file…", work);
    });
  }

  reset(isSameSite) {
    this.#whole = this.#average = null;
    this.#planner.use(null);
    if (isSameSite) return;
    this.#planner.clear();
    this.#day.value = 1;
    fill(this.#level);
  }

  async load(signal) {
    const query = { model: this.model.value, steps: STEPS, format: "safetensors" };
    if (this.#whole?.query.model !== query.model) {
      this.#planner.use(null);
      this.#whole = this.#average = null;
      this.#whole = await this.#fetch(query, signal);
      this.#offerChoices();
      this.#planner.use({ ...this.#whole, source: this.source, isDefault: this.model.selectedIndex === 0 });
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

  #offerChoices() {
    const {
      answer: { depth, u_std },
      layout,
    } = this.#whole;
    const chosen = this.#level.value;
    const levels = Array.from(depth ?? [], (level, index) => new Option(metres(level), index));
    levels.sort((a, b) => depth[a.value] - depth[b.value]);
    const choices = layout.isMooring ? [new Option("All depths", 0)] : levels;
    fill(this.#level, depth ? [new Option("Mean", AVERAGE), choices] : new Option("No levels", 0));
    const first = layout.isMooring || levels.length < 2 ? "0" : AVERAGE;
    this.#level.value = [...this.#level].some(({ value }) => value === chosen) ? chosen : first;
    this.#level.disabled = !depth;
    Object.assign(this.#layer[1], { disabled: !u_std, text: u_std ? "Uncertainty" : "Uncertainty (none)" });
    if (!u_std) this.#layer.value = "speed";
  }

  #present({ query, answer, layout }, level) {
    const layer = LAYERS[this.#layer.value];
    const scale = topOf(layer, answer, layout, level);
    const fastest = layer === LAYERS.speed ? scale.top : topOf(LAYERS.speed, answer, layout, level).top;
    const shallowest = answer.depth?.indexOf(Math.min(...answer.depth)) ?? 0;
    this.#shown = { query, answer, layout, level, layer, shallowest, top: scale.top, fastest };
    showColourBar(byId("colour-bar"), layer, scale);
    byId("seabed-key").hidden = level === shallowest || !layout.isSmooth;
    this.showNotes(answer);
    this.#drawDay();
  }

  #drawDay() {
    const { answer, layout, level, layer, shallowest, top, fastest } = this.#shown;
    const step = this.#day.value - 1;
    const slice = (name, at = level) =>
      answer[name]?.subarray(layout.start(step, at), layout.start(step, at) + layout.size);
    const [u, v, u_std, v_std, east, north] = ["u", "v", "u_std", "v_std", ...layer.parts].map((name) => slice(name));
    const day = answer.time[step];
    const surface = slice("u", shallowest);
    this.#map.show(layout, { u, v, u_std, v_std, east, north, surface, shades: layer.shades, top, fastest, step, day });
    this.#day.ariaValueText = byId("day-name").textContent = `+${step + 1} · ${weekday(day)}`;
  }
}
