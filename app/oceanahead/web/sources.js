// Where observations come from: a site, or the user's files. The views use either in the same way.
// Each has a `name`, a `label`, `has(task)`, and an `identity(task)` that changes whenever the task's data do.

import { asJson, checkSize, formOf, Problem, request } from "./api.js";
import { KIND_OF_TASK } from "./files.js";

const RECENT_CASTS = 12;
const MOST_CASTS_SENT = 120;

/** With no casts, the atlas answers. */
const fileOfCasts = (casts) => new File([JSON.stringify({ casts })], "casts.json");

function bodyOf(files, parts, options) {
  const all = { files, ...parts, options: options ? [asJson(options)] : [] };
  checkSize(Object.values(all).flat(), "Together, these files hold", "Remove some, or open a smaller area or period.");
  return formOf(all);
}

export class Site {
  #changed;

  /** `changed()` is called when the site turns out to have changed since it was described. */
  constructor(description, changed) {
    this.description = description;
    this.name = description.name;
    this.label = description.simulated ? `${this.name} (simulated)` : this.name;
    this.path = `sites/${encodeURIComponent(this.name)}`;
    this.#changed = changed;
  }

  has(task) {
    return this.description[task]?.observations > 0;
  }

  identity(task) {
    const { revision, stale } = this.description[task] ?? {};
    return JSON.stringify([this.name, revision, stale]);
  }

  forecast(task, query, signal) {
    return request(`${this.path}/${task}`, { query, signal });
  }

  /** A request that takes data of `task`, with JSON `options` and further lists of files in `parts`. */
  send(path, _task, { options, parts, query, signal }) {
    return request(path, { query, body: bodyOf([], parts, { ...options, site: this.name }), signal });
  }

  /** The same for a route that takes casts, and knows nothing of sites. */
  async sendCasts(path, { options, parts, query, signal }) {
    const casts = this.has("ssp") ? await this.recentCasts({ last: MOST_CASTS_SENT }, signal) : [];
    return request(path, { query, body: bodyOf([fileOfCasts(casts)], parts, options), signal });
  }

  /** A file that was just made is what the screen shows only if nothing was pushed before it. */
  async checkUnchanged(task, signal) {
    const described = await request(this.path, { signal });
    if (described[task]?.revision === this.description[task]?.revision) return;
    this.#changed();
    throw new Problem("Nothing was saved.");
  }

  async recentCasts({ last = RECENT_CASTS }, signal) {
    return (await request(`${this.path}/casts`, { query: { last }, signal })).casts;
  }

  async scores(signal) {
    return (await request(`${this.path}/skill`, { signal })).scores;
  }
}

/** A name in the address that no site has. Unless `isKnownMissing`, the sites could not be listed. */
export class MissingSite {
  constructor(name, isKnownMissing) {
    Object.assign(this, { name, label: name });
    this.title = isKnownMissing ? `There is no site ${name}` : `The site ${name} cannot be reached`;
  }

  has() {
    return false;
  }

  identity() {
    return this.title;
  }
}

export class OwnData {
  name = "";
  label = "Your files";

  constructor(files) {
    this.files = files;
  }

  has(task) {
    return this.files.of(KIND_OF_TASK[task]).length > 0;
  }

  identity(task) {
    const kinds = task === "current" ? ["currents", "wind"] : ["casts"];
    return this.files.identity(...kinds) + JSON.stringify(this.files.options[task]);
  }

  forecast(task, query, signal) {
    return this.send(`predict/${task}`, task, { query, signal });
  }

  send(path, task, { options, parts, query, signal }) {
    const files = this.has(task) ? this.files.of(KIND_OF_TASK[task]) : [fileOfCasts([])];
    const wind = task === "current" ? this.files.of("wind") : [];
    const body = bodyOf(files, { wind, ...parts }, options);
    return request(path, { query: { ...this.files.options[task], ...query }, body, signal });
  }

  sendCasts(path, asked) {
    return this.send(path, "ssp", asked);
  }

  /** The page holds its own copies, which cannot change. */
  async checkUnchanged() {}

  /** In a model's field, `position` picks the cell. */
  async recentCasts({ position }, signal) {
    return (await this.send("inspect", "ssp", { query: { task: "ssp", position }, signal })).casts;
  }
}
