// The route form. A route is on screen only while the form and the forecast are those that it was planned from.

import { Problem, request } from "../api.js";
import { byId, filledIn, onDownload, save } from "../dom.js";
import { Job } from "../job.js";
import { readPosition, typedPosition } from "../position.js";
import { DAY } from "../words.js";
import { routeBody } from "./body.js";
import { readKeepOut } from "./keep-out.js";
import { drawMission, pixelOf } from "./marks.js";
import { showRoute } from "./summary.js";

const ENDS = ["start", "goal"];
const HANDLE_RADIUS = 14;
const TEN_MINUTES = 600_000;

export class Planner {
  #form = byId("mission");
  #fields = this.#form.elements;
  #job = new Job(byId("route-status"));
  #hooks;
  #forecast = null;
  #planned = null;
  /** A promise of the areas, which is rejected for a bad file so that no route can ignore them. */
  #keepOut = null;
  #keepOutPolygons = [];
  #isDepartureChosen = false;
  diveDepth = this.#fields.dive_depth.valueAsNumber;

  constructor(hooks) {
    this.#hooks = hooks;
    this.#form.oninput = ({ target }) => {
      this.#isDepartureChosen ||= target.name === "depart";
      this.#forget();
    };
    this.#form.onchange = ({ target }) => {
      if (target.name === "dive_depth" && target.validity.valid) {
        this.diveDepth = target.valueAsNumber;
        hooks.diveChanged();
      }
      if (target.name === "keep_out") this.#useKeepOut(target.files[0]);
      this.planIfComplete();
    };
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.#plan();
    };
    // A field that is folded away cannot show why it is invalid.
    this.#form.addEventListener(
      "invalid",
      ({ target }) => target.closest("details")?.toggleAttribute("open", true),
      true,
    );
    byId("clear-route").onclick = () => this.clear();
    byId("remove-keep-out").onclick = () => {
      this.#fields.keep_out.value = "";
      this.#useKeepOut(null);
      this.planIfComplete();
    };
    onDownload(byId("route-downloads"), (format) => this.#download(format));
  }

  /** Plan through this forecast from now on; null while there is none. */
  use(forecast) {
    this.#forecast = forecast;
    byId("mission-fields").disabled = !forecast?.layout.isRoutable;
    if (forecast && !this.#isDepartureChosen) this.#fields.depart.value = firstDeparture(forecast.answer.time);
    this.#forget();
    this.planIfComplete();
  }

  clear() {
    for (const end of ENDS) this.#fields[end].value = "";
    this.#isDepartureChosen = false;
    this.use(this.#forecast);
  }

  pick(place) {
    const end = this.#nextEnd;
    if (!end) return;
    this.move(end, place);
    this.planIfComplete();
  }

  move(end, place) {
    this.#fields[end].value = typedPosition(place);
    this.#forget();
  }

  handleAt([px, py], frame, layout) {
    return ENDS.find((end) => {
      const pixel = this.#ends[end] && pixelOf(this.#ends[end], frame, layout);
      return pixel && Math.hypot(pixel[0] - px, pixel[1] - py) < HANDLE_RADIUS;
    });
  }

  draw(context, frame, layout, day) {
    drawMission(context, frame, layout, {
      ...this.#ends,
      route: this.#planned?.route,
      keepOut: this.#keepOutPolygons,
      day,
    });
  }

  planIfComplete() {
    if (this.#forecast?.layout.isRoutable && !this.#nextEnd && this.#form.matches(":valid")) this.#plan();
  }

  get #nextEnd() {
    return ENDS.find((end) => !this.#fields[end].value.trim());
  }

  /** Those that can be read. */
  get #ends() {
    const read = (end) => {
      try {
        return readPosition(this.#fields[end].value, end);
      } catch {
        return null;
      }
    };
    return { start: read("start"), goal: read("goal") };
  }

  #useKeepOut(file) {
    this.#keepOutPolygons = [];
    this.#forget();
    const reading = (this.#keepOut = file && readKeepOut(file));
    this.#job.run("", async () => {
      const polygons = (await reading)?.polygons;
      if (polygons && reading === this.#keepOut) this.#keepOutPolygons = polygons;
      this.#hooks.redraw();
    });
  }

  #forget() {
    this.#job.cancel();
    this.#planned = null;
    byId("route").hidden = true;
    byId("route-hint").textContent = this.#hint;
    this.#hooks.redraw();
  }

  get #hint() {
    if (this.#forecast && !this.#forecast.layout.isRoutable)
      return "A route needs currents on a grid of latitude and longitude.";
    return this.#nextEnd
      ? `Click the map to set the ${this.#nextEnd}, or type it.`
      : "Drag the start or the goal to move it.";
  }

  #plan() {
    this.#forget();
    const { start, goal, depart, ...numbers } = filledIn(this.#form);
    this.#job.run("Planning…", async (signal) => {
      const mission = Object.fromEntries(Object.entries(numbers).map(([name, text]) => [name, Number(text)]));
      mission.waypoints = [readPosition(start, "start"), readPosition(goal, "goal")];
      mission.depart = depart;
      mission.keep_out = (await this.#keepOut)?.geojson;
      const { body, isLive } = await routeBody(this.#forecast, mission, signal);
      const route = await request("plan/route", { body, signal });
      this.#show({ body, isLive, route });
    });
  }

  #show(planned) {
    this.#planned = planned;
    showRoute(planned.route, this.#forecast);
    byId("route").hidden = false;
    this.#hooks.redraw();
  }

  /** The service plans anew for each format. The same request gives the same route, unless the site has changed. */
  #download(format) {
    const { body, isLive, route: shown } = this.#planned;
    this.#job.run("Writing the file…", async (signal) => {
      const file = await request("plan/route", { query: { format }, body, signal });
      const route = isLive ? await request("plan/route", { body, signal }) : shown;
      if (JSON.stringify({ ...route, notes: null }) === JSON.stringify({ ...shown, notes: null })) return save(file);
      this.#show({ body, isLive, route });
      throw new Problem(
        "Nothing was saved: the site has new observations, and the route has changed. Check it, then download again.",
      );
    });
  }
}

/** Now, if the forecast covers it; otherwise its first day. */
function firstDeparture(days) {
  const soon = Math.ceil(Date.now() / TEN_MINUTES) * TEN_MINUTES;
  const isCovered = soon >= days[0] - DAY && soon < days.at(-1);
  return new Date(isCovered ? soon : days[0]).toISOString().slice(0, 16).replace("T", " ");
}
