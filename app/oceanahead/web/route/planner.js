// The route form. A route is on screen only while the form and the sea are those that it was planned from.

import { byId } from "../dom.js";
import { Downloads, namedFor } from "../downloads.js";
import { Job } from "../job.js";
import { placeInName, wrap } from "../position.js";
import { DAY, typedTime } from "../words.js";
import { Glider } from "./glider.js";
import { KeepOut } from "./keep-out.js";
import { drawPlan, pixelOf } from "./marks.js";
import { Outlook } from "./outlook.js";
import { Stops } from "./stops.js";
import { showRoute } from "./summary.js";

const HANDLE_RADIUS = 18;
const TEN_MINUTES = 600_000;
// Gliders load these by their names.
const GLIDER_FORMATS = ["slocum", "seaglider"];

export class Planner {
  #form = byId("mission");
  #fields = this.#form.elements;
  #job = new Job(byId("route-status"));
  #keepOutJob = new Job(byId("keep-out-status"));
  #downloads = new Downloads(byId("route-downloads"), (format, signal) => this.#fetchFile(format, signal));
  #keepOut = new KeepOut();
  #stops;
  #glider;
  #outlook;
  #hooks;
  #sea = null;
  #planned = null;

  /** `hooks` are `redraw()`, `seabedChanged()`, `showSoundAt(place)` and `showSection(waypoints)`. */
  constructor(hooks) {
    this.#hooks = hooks;
    const changed = () => this.#changed();
    this.#stops = new Stops({ changed, redraw: hooks.redraw, isOnMap: (place) => this.#isOnMap(place) });
    this.#glider = new Glider(hooks.redraw);
    this.#outlook = new Outlook(hooks.redraw, () => this.#outlookRequest());
    this.#form.oninput = () => this.#forget();
    this.#form.onchange = ({ target }) => {
      if (["dive_depth", "min_depth"].includes(target.name) && target.validity.valid) this.#diveChanged();
      this.planIfComplete();
    };
    this.#form.onsubmit = async (event) => {
      event.preventDefault();
      await this.#plan();
      byId("route-downloads").scrollIntoView({ block: "nearest" });
    };
    // A field that is folded away cannot show why it is invalid.
    const unfold = ({ target }) => target.closest("details")?.toggleAttribute("open", true);
    this.#form.addEventListener("invalid", unfold, true);
    byId("clear-route").onclick = () => {
      this.settings = undefined;
      changed();
    };
    byId("draw-keep-out").onclick = () => {
      if (this.isDrawing) this.#keepOut.finishDrawing();
      else this.#keepOut.corners = [];
      changed();
    };
    byId("erase-keep-out").onclick = () => {
      this.#keepOut.drawn = this.#keepOut.drawn.slice(0, -1);
      changed();
    };
    byId("show-section").onclick = () => hooks.showSection(this.#planned.route.waypoints);
  }

  get diveDepth() {
    const { validity, valueAsNumber, defaultValue } = this.#fields.dive_depth;
    return validity.valid ? valueAsNumber : Number(defaultValue);
  }

  get seabedOptions() {
    const { validity, valueAsNumber } = this.#fields.min_depth;
    return { dive_depth: this.diveDepth, min_depth: validity.valid && valueAsNumber >= 0 ? valueAsNumber : undefined };
  }

  get isDrawing() {
    return this.#keepOut.corners !== null;
  }

  get settings() {
    return { stops: this.#stops.settings, depart: this.#fields.depart.value, drawn: this.#keepOut.drawn };
  }

  set settings({ stops, depart = "", drawn = [] } = {}) {
    this.#stops.settings = stops;
    this.#fields.depart.value = depart;
    Object.assign(this.#keepOut, { drawn, corners: null });
  }

  /** Plan through this sea from now on; null while there is none. */
  use(sea) {
    this.#sea = sea?.forecast.layout.isRoutable ? sea : null;
    byId("mission-fields").disabled = byId("outlook-fields").disabled = !this.#sea;
    this.#stops.isStartOptional = Boolean(this.#sea?.logs.length);
    this.#fields.start.placeholder = this.#stops.isStartOptional ? "The glider's last fix" : "e.g. 36.1, -40.5";
    this.#glider.use(this.#sea, this.diveDepth);
    this.#keepOutJob.run("", () => this.#keepOut.useFiles(sea?.files.of("keep_out") ?? []).then(this.#hooks.redraw));
    this.#changed();
    if (sea && !this.#sea)
      byId("route-hint").textContent = "A route needs currents on a grid of latitude and longitude.";
  }

  pick(place) {
    if (this.isDrawing) this.#keepOut.corners.push([wrap(place.lon), place.lat]);
    else if (this.#stops.nextBlank) this.#stops.move(this.#stops.nextBlank, place);
    else return;
    this.#changed();
  }

  move(stop, place) {
    this.#stops.move(stop, place);
    this.#forget();
  }

  handleAt([px, py], frame, layout) {
    return this.#stops.placed.find((stop) => {
      const [x, y] = pixelOf(stop, frame, layout);
      return !this.isDrawing && Math.hypot(x - px, y - py) < HANDLE_RADIUS;
    });
  }

  /** The buttons under the map, for the place that the user has marked on it. */
  offerFor(place) {
    const blank = place && !this.isDrawing && this.#stops.nextBlank;
    Object.assign(byId("use-place"), { hidden: !blank, onclick: () => this.pick(place) });
    if (blank) byId("use-place").textContent = `Set as ${blank.role.toLowerCase()}`;
    Object.assign(byId("sound-here"), { hidden: !place, onclick: () => this.#hooks.showSoundAt(place) });
  }

  draw(context, frame, layout, time) {
    drawPlan(context, frame, layout, {
      stops: this.#stops.placed,
      route: this.#planned?.route,
      keepOut: this.#keepOut,
      dives: this.#glider.dives,
      outlook: this.#outlook.answer,
      time,
    });
  }

  planIfComplete() {
    if (this.#sea && !this.#stops.nextBlank && !this.isDrawing && this.#form.matches(":valid")) this.#plan();
  }

  #diveChanged() {
    this.#glider.use(this.#sea, this.diveDepth);
    this.#hooks.seabedChanged();
  }

  #isOnMap({ lat, lon }) {
    const { xRange, yRange, xOf } = this.#sea?.forecast.layout ?? {};
    const isBetween = (value, [low, high]) => value >= low && value <= high;
    return Boolean(xOf) && isBetween(lat, yRange) && isBetween(xOf(lon), xRange);
  }

  #changed() {
    this.#forget();
    this.planIfComplete();
  }

  #forget() {
    this.#job.cancel();
    this.#downloads.cancel();
    this.#outlook.forget();
    this.#planned = null;
    byId("route").hidden = true;
    this.#fitControls();
    this.#hooks.redraw();
  }

  #fitControls() {
    const { depart, max_fix_age, now } = this.#fields;
    const usual = this.#sea ? (this.#usualDeparture ?? typedTime(this.#sea.forecast.answer.time[0])) : "";
    byId("route-hint").textContent = this.#hint;
    byId("draw-keep-out").textContent = this.isDrawing ? "Finish the area" : "Draw a keep-out area";
    byId("erase-keep-out").hidden = this.isDrawing || !this.#keepOut.drawn.length;
    depart.disabled = this.#isFromLastFix;
    depart.placeholder = this.#isFromLastFix ? "At the last fix" : usual;
    max_fix_age.disabled = now.disabled = !this.#isFromLastFix;
  }

  get #hint() {
    if (this.isDrawing) return "Click the area's corners on the map, then finish it.";
    const blank = this.#stops.nextBlank;
    return blank ? `Click the map to set the ${blank.role.toLowerCase()}, or type it.` : "Drag a point to move it.";
  }

  get #isFromLastFix() {
    return this.#stops.isStartOptional && !this.#stops.rows[0].text;
  }

  /** Now, if the forecast covers it. */
  get #usualDeparture() {
    const { time } = this.#sea.forecast.answer;
    const soon = Math.ceil(Date.now() / TEN_MINUTES) * TEN_MINUTES;
    return soon >= time[0] - DAY && soon < time.at(-1) ? typedTime(soon) : undefined;
  }

  async #commonOptions() {
    const numbers = [...this.#form.querySelectorAll("[type=number]:enabled")].filter(({ value }) => value);
    const given = Object.fromEntries(numbers.map(({ name, valueAsNumber }) => [name, valueAsNumber]));
    return { ...given, keep_out: await this.#keepOut.geojson() };
  }

  /**
   * The time is fixed, so that asking again in another format gives the same plan. On old currents there is none,
   * unless one is typed: the service then plans from their start, and writes no glider file.
   */
  get #departure() {
    return { depart: this.#fields.depart.value.trim() || this.#usualDeparture, now: typedTime(Date.now()) };
  }

  get #statedPresent() {
    return this.#fields.now.value.trim() || undefined;
  }

  /**
   * A function of `(query, signal, now)` that asks for the route. A mission is first planned by the service's clock,
   * which refuses a fix from the future. A stated `now` would leave that fix out, and plan from an older one.
   */
  async #routeRequest() {
    const [sea, rows, options] = [this.#sea, this.#stops.rows, await this.#commonOptions()];
    if (!this.#isFromLastFix) {
      const waypoints = await Promise.all(rows.map((row) => this.#stops.place(row)));
      const route = { ...options, ...this.#departure, waypoints };
      return (query, signal) => sea.plan("plan/route", route, query, signal);
    }
    const named = rows.slice(1).map((row) => ({ ...row, name: row.name || row.role }));
    const mission = { ...options, stations: await Promise.all(named.map((row) => this.#stops.place(row))) };
    return (query, signal, now = this.#statedPresent) =>
      sea.planOnObservations("plan/mission", { mission, now }, query, signal);
  }

  async #outlookRequest() {
    const [sea, { max_fix_age, ...options }] = [this.#sea, await this.#commonOptions()];
    if (this.#isFromLastFix) return { sea, options: { ...options, now: this.#statedPresent } };
    const { lat, lon } = await this.#stops.place(this.#stops.rows[0]);
    return { sea, options: { ...options, ...this.#departure, start: { lat, lon } } };
  }

  #plan() {
    this.#forget();
    return this.#job.run("Planning…", async (signal) => {
      const ask = await this.#routeRequest();
      const route = await ask({}, signal);
      this.#planned = { ask, route };
      showRoute(route, this.#sea);
      byId("route").hidden = false;
      this.#hooks.redraw();
    });
  }

  /** The service plans anew for each format. The same request gives the same route, unless the site has changed. */
  async #fetchFile(format, signal) {
    const [{ ask, route }, { source }] = [this.#planned, this.#sea];
    const file = await ask({ format }, signal, route.now);
    await source.checkUnchanged("current", signal);
    const [start] = route.waypoints;
    return GLIDER_FORMATS.includes(format) ? file : namedFor(file, `route_${placeInName(start)}`, start.time);
  }
}
