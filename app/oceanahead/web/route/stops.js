// The start, the stations on the way and the goal, as rows of the route form.

import { Problem, request } from "../api.js";
import { byId } from "../dom.js";
import { typedPosition } from "../position.js";

export class Stops {
  #list = byId("stops");
  /** Each text that was typed or clicked: a promise of its readings, and those readings once they are known. */
  #asked = new Map();
  #known = new Map();
  #hooks;
  /** With a glider's logs, a blank start means its last fix. */
  isStartOptional = false;

  /** `hooks` are `changed()` for a row that is added or removed, `redraw()` and `isOnMap(place)`. */
  constructor(hooks) {
    this.#hooks = hooks;
    byId("add-stop").onclick = () => {
      this.#addRow().querySelector(".position").focus();
      hooks.changed();
    };
  }

  get rows() {
    return [...this.#list.children].map((row, n, all) => {
      const role = { 0: "Start", [all.length - 1]: "Goal" }[n] ?? `Station ${n}`;
      const [name, input] = [row.querySelector(".name").value.trim(), row.querySelector(".position")];
      return { role, name, input, text: input.value.trim() };
    });
  }

  get nextBlank() {
    return this.rows.find(({ text }, n) => !text && !(n === 0 && this.isStartOptional));
  }

  /** The rows whose places are known, to draw and to drag. */
  get placed() {
    return this.rows.flatMap((row) => {
      if (row.text && !this.#asked.has(row.text)) this.#read(row.text).then(this.#hooks.redraw, () => {});
      const [place, rival] = this.#likely(this.#known.get(row.text) ?? []);
      return place && !rival ? [{ ...row, ...place }] : [];
    });
  }

  /** A row as the service takes it, or a refusal that names the row. */
  async place({ role, name, text }) {
    if (!text) throw new Problem(`${role}: type a position, or click the map.`);
    const [place, rival] = this.#likely(await this.#read(text));
    if (!place)
      throw new Problem(`${role} is not a position. Write latitude first, as 36.5, -40.25 or 36 30 N 40 15 W.`);
    if (rival) throw new Problem(`${role} could have latitude or longitude first. Add N and E after the numbers.`);
    return name ? { ...place, name } : place;
  }

  move({ input }, place) {
    input.value = typedPosition(place);
    const [lat, lon] = input.value.split(",").map(Number);
    const readings = [{ lat, lon }];
    this.#asked.set(input.value, Promise.resolve(readings));
    this.#known.set(input.value, readings);
  }

  get settings() {
    return this.rows.map(({ name, text }) => ({ name, text }));
  }

  set settings(rows) {
    while (this.#list.children.length > 2) this.#list.children[1].remove();
    while (this.#list.children.length < (rows?.length ?? 0)) this.#addRow();
    for (const [n, row] of [...this.#list.children].entries()) {
      row.querySelector(".name").value = rows?.[n].name ?? "";
      row.querySelector(".position").value = rows?.[n].text ?? "";
    }
  }

  #addRow() {
    const row = byId("station-row").content.firstElementChild.cloneNode(true);
    row.querySelector("button").onclick = () => {
      row.remove();
      this.#hooks.changed();
    };
    this.#list.lastElementChild.before(row);
    return row;
  }

  /** A line of a Slocum's list has longitude first, so two bare numbers may be read either way: the map decides. */
  #likely(readings) {
    const onMap = readings.filter(this.#hooks.isOnMap);
    return onMap.length ? onMap : readings;
  }

  #read(text) {
    if (!this.#asked.has(text)) {
      const reading = request("positions", { query: { text } }).then(({ positions }) => {
        this.#known.set(text, positions);
        return positions;
      });
      reading.catch(() => setTimeout(() => this.#asked.delete(text), 1000));
      this.#asked.set(text, reading);
    }
    return this.#asked.get(text);
  }
}
