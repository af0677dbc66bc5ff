// The service's refusals and notes, in the words that the page uses for its fields.

import { byId, el } from "./dom.js";

const controls = [document, byId("reading-options").content].flatMap((root) => [
  ...root.querySelectorAll("label > [name]"),
]);
const labelOf = (control) => control.parentElement.firstChild.data.split(",")[0].trim();

/** A control is named for its option, and so gives that option's label, less its units. */
const FIELDS = {
  keep_out: "Keep-out areas",
  ...Object.fromEntries(controls.map((control) => [control.name, labelOf(control)])),
};
const HOW_TO_WRITE = {
  box: "write it as south, west, north, east in degrees, such as 35,-41,37,-39",
  position: "write latitude first, as 36.5, -40.25 or as 36 30 N 40 15 W",
};
const ABOUT_A_FIELD = /^([a-z_]+)((?:\.\w+)*): (.*)/s;

export function inPageWords(detail) {
  const [, name, part, cause] = ABOUT_A_FIELD.exec(detail) ?? [];
  if (!(name in FIELDS)) return withFieldNames(detail);
  const isJargon = part || /^(Tuple|Field)/.test(cause);
  if (isJargon && name in HOW_TO_WRITE) return `${FIELDS[name]}: ${HOW_TO_WRITE[name]}.`;
  const plain = cause
    .replace(/^Input should be a (valid|finite) (number|integer).*/, "type a number, with no units.")
    .replace(/^Input should be/, "it must be")
    .replace("greater than or equal to", "at least")
    .replace("less than or equal to", "at most");
  return `${FIELDS[name]}: ${withFieldNames(plain)}`;
}

/** Where a word names an option. Those such as `speed` and `until` are mostly ordinary words. */
const OPTION_NAMES = [
  /(?<![\w'])[a-z]+(?:_[a-z]+)+(?![\w']|\.\w)/g, // But not a variable in quotes, or a file's name.
  /(?<=^|\. )[a-z]+(?= is )/g,
  /(?<=\boption )[a-z]+\b|\b[a-z]+(?= option\b)/g,
  /(?<=\b(?:[Gg]ive|with) )[a-z]+(?=[.,;=])/g,
];

export function withFieldNames(text) {
  const label = (name) => (Object.hasOwn(FIELDS, name) ? `“${FIELDS[name]}”` : name);
  return OPTION_NAMES.reduce((words, pattern) => words.replace(pattern, label), text).replaceAll("”=", "” as ");
}

/** The items of a list of notes. */
export const noteItems = (notes) => notes.map((note) => el("li", {}, withFieldNames(note)));

/** The field that a refusal asks the user to fill in or change. */
export const fieldAskedFor = (detail, names) =>
  names.find((name) => new RegExp(`option ${name}|${name} option|^${name}[:.]|${name}=`).test(detail));
