// The row that lists the dropped files, by kind.

import { byId, el, fill } from "./dom.js";
import { KIND_OF_TASK, KINDS } from "./files.js";
import { count } from "./words.js";

/** `use(files, kind)` is called with the files as the user has changed them. */
export function showShelf(files, use) {
  const held = Object.keys(KINDS).filter((kind) => files.of(kind).length);
  fill(
    byId("shelf"),
    held.map((kind) => chip(files, kind, use)),
    held.includes("unknown") && notUnderstood(files, use),
  );
}

function chip(files, kind, use) {
  const [first, ...others] = files.of(kind);
  const names = others.length ? `${first.name} and ${count(others.length, "more file")}` : first.name;
  const remove = { className: "quiet", ariaLabel: `Remove: ${KINDS[kind]}`, onclick: () => use(files.without(kind)) };
  return el("span", { className: "chip" }, el("strong", {}, KINDS[kind]), names, el("button", remove, "✕"));
}

function notUnderstood(files, use) {
  const entries = files.entriesOf("unknown");
  const readAs = (kind) => el("button", { onclick: () => use(files.takenAs(kind, entries), kind) }, `Read as ${kind}`);
  const [{ file, detail }] = entries;
  return el(
    "div",
    { className: "problem", role: "alert" },
    el("p", {}, detail?.includes(file.name) ? detail : `${file.name} is not used. ${detail ?? ""}`),
    Object.values(KIND_OF_TASK).map(readAs),
  );
}
