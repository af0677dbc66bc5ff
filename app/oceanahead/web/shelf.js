// The row that lists the dropped files, by kind.

import { byId, el, fill } from "./dom.js";
import { KINDS, namesOf } from "./files.js";
import { withFieldNames } from "./messages.js";

/** A site is forecast from its own observations alone. */
const UNUSED_WITH_A_SITE = ["currents", "casts", "wind"];

/** `use(files, kind)` is called with the files as the user has changed them. */
export function showShelf(files, isOwnData, use) {
  const held = Object.keys(KINDS).filter((kind) => files.of(kind).length);
  fill(
    byId("shelf"),
    held.map((kind) => chip(files, kind, isOwnData || !UNUSED_WITH_A_SITE.includes(kind), use)),
    held.includes("unknown") && notUnderstood(files, use),
  );
}

function chip(files, kind, isUsed, use) {
  const remove = { className: "quiet", ariaLabel: `Remove: ${KINDS[kind]}`, onclick: () => use(files.without(kind)) };
  const title = files
    .of(kind)
    .map(({ name }) => name)
    .join("\n");
  const names = isUsed ? namesOf(files.of(kind)) : el("em", {}, "not used with a site");
  return el("span", { className: "chip", title }, el("strong", {}, KINDS[kind]), names, el("button", remove, "✕"));
}

function notUnderstood(files, use) {
  const entries = files.entriesOf("unknown");
  const readAs = (kind) =>
    el("button", { onclick: () => use(files.takenAs(kind, entries), kind) }, `Read as ${KINDS[kind].toLowerCase()}`);
  const [{ file, detail }] = entries;
  return el(
    "div",
    { className: "problem", role: "alert" },
    el("p", {}, withFieldNames(detail?.includes(file.name) ? detail : `${file.name} is not used. ${detail ?? ""}`)),
    ["currents", "casts", "surfacings"].map(readAs),
  );
}
