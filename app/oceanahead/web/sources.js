// Where observations come from: a site, or the user's files. The views use either in the same way.

import { checkSize, Problem, request } from "./api.js";

const RECENT_CASTS = 12;

export class Site {
  constructor(description) {
    this.description = description;
    this.name = description.name;
    this.path = `sites/${encodeURIComponent(this.name)}`;
  }

  has(task) {
    return this.description[task]?.observations > 0;
  }

  /** Equal for as long as the task's observations are, as far as the description tells. */
  identity(task) {
    return JSON.stringify([this.name, { ...this.description[task], age_days: null }]);
  }

  /** `until` keeps the view and its downloads on the same observations, whatever is pushed meanwhile. */
  forecast(task, query, signal) {
    return request(`${this.path}/${task}`, { query: { ...query, until: this.description[task].last }, signal });
  }

  async recentCasts(signal) {
    return (await request(`${this.path}/casts`, { query: { last: RECENT_CASTS }, signal })).casts;
  }

  async scores(signal) {
    return (await request(`${this.path}/skill`, { signal })).scores;
  }
}

/** Files of one task, and how to read them. */
export class Files {
  #copies;

  constructor(files = [], options = {}) {
    this.files = files;
    this.options = options;
  }

  has() {
    return this.files.length > 0;
  }

  identity() {
    return this;
  }

  async forecast(task, query, signal) {
    const body = new FormData();
    for (const file of await (this.#copies ??= copies(this.files))) body.append("files", file);
    return request(`predict/${task}`, { query: { ...this.options, ...query }, body, signal });
  }

  /** The service does not send casts back, but persistence is the latest one. */
  async recentCasts(signal) {
    const { depth, sound_speed } = await this.forecast("ssp", { model: "persistence" }, signal);
    return [{ depth, sound_speed: sound_speed[0] }];
  }
}

/** Read once, so that a file that changes on disk cannot make a download differ from the screen. */
async function copies(files) {
  checkSize(
    files.reduce((sum, file) => sum + file.size, 0),
    "These files hold",
    "Open a smaller area or period.",
  );
  const copy = async (file) => {
    try {
      return new File([await file.arrayBuffer()], file.name);
    } catch {
      throw new Problem(`${file.name} cannot be read. Open it again or, if it is a folder, the files inside it.`);
    }
  };
  return Promise.all(files.map(copy));
}
