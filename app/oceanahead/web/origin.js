// The line above a view that says where its data come from, with the options for reading files.

import { byId, el, fill, filledIn, warning } from "./dom.js";
import { pickFiles } from "./drop.js";
import { place } from "./position.js";
import { Site } from "./sources.js";
import { count, dateAndTime, duration } from "./words.js";

const NOUNS = { current: "currents", ssp: "casts" };
const WANTED = {
  current: "About two weeks of daily or finer currents, as NetCDF, CSV or JSON: a grid, points or a mooring.",
  ssp: "A series of casts from one place: Argo or glider NetCDF, Sea-Bird .cnv, .asvp, .svp, CSV or JSON.",
};
const MAY_BE_OTHER_TASK = [
  "ambiguous_variable",
  "bad_csv",
  "missing_field",
  "missing_variable",
  "moving_platform",
  "no_currents",
  "no_header",
];
const EXAMPLES = {
  current: { units: "cm/s", variables: "u=east,v=north" },
  ssp: { units: "ft/s", variables: "sound_speed=sv" },
};

export const simulatedBadge = (site) =>
  site.description.simulated && el("span", { className: "badge" }, "Simulated data, not observed");

/** `open(task, files, options)` is called to read the files anew. */
export function showOrigin(element, source, task, open) {
  if (!source.has(task)) fill(element, invitation(source, task));
  else fill(element, source instanceof Site ? aboutSite(source, task) : aboutFiles(source, task, open));
}

/** Open the reading options, at the one that the message asks for, and offer the other task for the same files. */
export function remedies(element, source, task, error, open) {
  if (source instanceof Site || error.mayPass) return [];
  const inputs = [...element.querySelectorAll("input")];
  const asked = inputs.find(({ name }) =>
    new RegExp(`option ${name}|${name} option|^${name}[:.]|${name}=`).test(error.message),
  );
  element.querySelector("details").open = true;
  asked?.focus();
  if (!MAY_BE_OTHER_TASK.includes(error.code)) return [];
  const other = task === "current" ? "ssp" : "current";
  return [el("button", { onclick: () => open(other, source.files) }, `Read as ${NOUNS[other]} instead`)];
}

function invitation(source, task) {
  const title =
    source instanceof Site ? `${source.name} has no ${NOUNS[task]} yet` : `Drop files of ${NOUNS[task]} here`;
  const choose = el("button", { className: "primary", onclick: () => pickFiles(task) }, "Choose files");
  return el("div", { className: "card invitation" }, el("h2", {}, title), el("p", {}, WANTED[task]), choose);
}

function aboutSite(site, task) {
  const { observations, last, age_days, stale, lat, lon } = site.description[task];
  const observed = task === "current" ? `${count(observations, "day")} of currents` : count(observations, "cast");
  const where = lat == null ? "" : ` at ${place({ lat, lon })}`;
  const age = age_days < 10 ? duration(24 * age_days) : count(age_days, "day");
  return [
    el("strong", {}, site.name),
    simulatedBadge(site),
    el("span", {}, `${observed}${where}, the newest of ${dateAndTime(last)}`),
    stale && warning(`Stale: the newest observation is ${age} old. The forecast starts from then, not from now.`),
  ];
}

function aboutFiles({ files, options }, task, open) {
  const reading = byId("reading-options").content.firstElementChild.cloneNode(true);
  const form = reading.querySelector("form");
  if (task === "current") form.elements.position.parentElement.remove();
  for (const [name, example] of Object.entries(EXAMPLES[task])) form.elements[name].placeholder = `e.g. ${example}`;
  for (const [name, value] of Object.entries(options)) form.elements[name].value = value;
  reading.open = Object.keys(options).length > 0;
  form.onsubmit = (event) => {
    event.preventDefault();
    open(task, files, filledIn(form));
  };
  const more = files.length > 1 && el("span", {}, `and ${count(files.length - 1, "more file")}`);
  return [el("strong", {}, files[0].name), more, reading];
}
