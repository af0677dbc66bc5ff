// The files that the user has dropped, by what the service found each to hold.

import { checkSize, formOf, Problem, request } from "./api.js";
import { count } from "./words.js";

export const KINDS = {
  currents: "Currents",
  casts: "Casts",
  wind: "Wind",
  surfacings: "Glider logs",
  bathymetry: "Seabed",
  keep_out: "Keep-out areas",
  unknown: "Not understood",
};
export const KIND_OF_TASK = { current: "currents", ssp: "casts" };

export const namesOf = ([first, ...others]) =>
  others.length ? `${first.name} and ${count(others.length, "more file")}` : first.name;

let lastId = 0;

/** It never changes: each method gives a new one, so a view can tell whether its own inputs differ. */
export class Files {
  /** Each entry is `{ id, file, kinds, detail }`. `options` are each task's reading options. */
  constructor(entries = [], options = { current: {}, ssp: {} }) {
    Object.assign(this, { entries, options });
  }

  /** The service takes one seabed, so only the newest counts. A model's water gives way to real casts. */
  entriesOf(kind) {
    const entries = this.entries.filter(({ kinds }) => kinds.includes(kind));
    if (kind === "bathymetry") return entries.slice(-1);
    const measured = kind === "casts" ? entries.filter(({ kinds }) => !kinds.includes("currents")) : [];
    return measured.length ? measured : entries;
  }

  of(kind) {
    return this.entriesOf(kind).map(({ file }) => file);
  }

  /** Equal for as long as the files of these kinds are. */
  identity(...kinds) {
    return String(kinds.map((kind) => `${kind} ${this.entriesOf(kind).map(({ id }) => id)}`));
  }

  with(entries) {
    const kept = this.entries.filter((earlier) => !entries.some((entry) => isEditOf(earlier, entry)));
    return new Files([...kept, ...entries], this.options);
  }

  without(kind, keep = []) {
    const remaining = this.entries
      .map((entry) => (keep.includes(entry) ? entry : { ...entry, kinds: entry.kinds.filter((own) => own !== kind) }))
      .filter(({ kinds }) => kinds.length);
    const task = Object.keys(KIND_OF_TASK).find((each) => KIND_OF_TASK[each] === kind);
    return new Files(remaining, task ? { ...this.options, [task]: {} } : this.options);
  }

  readWith(task, options) {
    return new Files(this.entries, { ...this.options, [task]: options });
  }

  /** For when the user knows better than the service what they hold. */
  takenAs(kind, entries) {
    return this.with(entries.map((entry) => ({ ...entry, kinds: [kind] })));
  }
}

/** A place's wind and its currents may well have the same name, and an edit may break a file or mend it. */
function isEditOf(earlier, later) {
  if (earlier.file.name !== later.file.name) return false;
  return (
    [earlier, later].some(({ kinds }) => kinds.includes("unknown")) ||
    earlier.kinds.some((kind) => later.kinds.includes(kind))
  );
}

/** Entries for `Files.with`. They share a `drop`, the id of the first. */
export async function identify(dropped, signal) {
  if (!dropped.length) throw new Problem("That folder holds no files.");
  checkSize(dropped, "These files hold", "Open a smaller area or period.");
  const files = await Promise.all(dropped.map(copy));
  const answer = await request("inspect", { body: formOf({ files }), signal });
  const drop = lastId + 1;
  return answer.files.map(({ kind, also, detail }, n) => ({
    id: ++lastId,
    drop,
    file: files[n],
    kinds: [kind ?? "unknown", ...also],
    detail,
  }));
}

/** Read once, so that a file that changes on disk cannot make a download differ from the screen. */
async function copy(file) {
  try {
    return new File([await file.arrayBuffer()], file.name);
  } catch {
    throw new Problem(`${file.name} cannot be read. Open it again.`);
  }
}
