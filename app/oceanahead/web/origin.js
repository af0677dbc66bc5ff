// The line above a view that says where its data come from, with the options for reading files.

import { byId, el, fill, filledIn, warning } from "./dom.js";
import { pickFiles } from "./drop.js";
import { KIND_OF_TASK } from "./files.js";
import { fieldAskedFor } from "./messages.js";
import { place } from "./position.js";
import { MissingSite, OwnData, Site } from "./sources.js";
import { count, dateAndTime, duration } from "./words.js";

const WANTED = {
  current:
    "Two weeks or more of currents, as NetCDF, CSV or JSON. Add wind, a seabed, keep-out areas or a glider's logs if you have them.",
  ssp: "Casts from a CTD, an XBT, a float or a glider. With none, give a position above and the atlas answers.",
};
const EXAMPLES = {
  current: { units: "cm/s", variables: "u=east,v=north" },
  ssp: { units: "ft/s", variables: "sound_speed=sv" },
};

export const simulatedBadge = (source) =>
  source.description?.simulated && el("span", { className: "badge" }, "Simulated data, not observed");

export function showOrigin(element, source, task, page) {
  if (!source.has(task)) fill(element, invitation(source, task));
  else fill(element, source instanceof Site ? aboutSite(source, task) : readingOptions(source.files, task, page));
}

/** Open the reading options at the one that the message asks for, and offer to leave earlier drops out. */
export function remedies(element, source, task, error, { useFiles }) {
  if (!(source instanceof OwnData && source.has(task)) || error.mayPass) return [];
  const form = element.querySelector("form");
  const names = [...form.querySelectorAll("input")].map(({ name }) => name);
  const asked = form.elements[fieldAskedFor(error.detail, names)];
  if (asked) {
    element.querySelector("details").open = true;
    asked.focus();
  }
  const kind = KIND_OF_TASK[task];
  const entries = source.files.entriesOf(kind);
  const newest = entries.filter(({ drop }) => drop === entries.at(-1).drop);
  const onclick = () => useFiles(source.files.without(kind, newest), kind);
  return newest.length < entries.length ? [el("button", { onclick }, "Use only the files opened last")] : [];
}

export const notice = (title, ...more) => el("div", { className: "card invitation" }, el("h2", {}, title), more);

function invitation(source, task) {
  if (source instanceof MissingSite) return notice(source.title, el("p", {}, "Choose another under Data."));
  const kind = KIND_OF_TASK[task];
  const title = source instanceof Site ? `${source.name} has no ${kind} yet` : `Drop files of ${kind} here`;
  const choose = el("button", { className: "primary", onclick: pickFiles }, "Choose files");
  return notice(title, el("p", {}, WANTED[task]), choose);
}

function aboutSite(site, task) {
  const { observations, last, last_frame, age_days, stale, lat, lon } = site.description[task];
  const observed = task === "current" ? `${count(observations, "day")} of currents` : count(observations, "cast");
  const where = lat == null ? "" : ` at ${place({ lat, lon })}`;
  const newest = [last, last_frame].filter(Boolean).sort().at(-1);
  const age = age_days < 10 ? duration(24 * age_days) : count(age_days, "day");
  return [
    el("strong", {}, site.name),
    simulatedBadge(site),
    el("span", {}, `${observed}${where}, the newest of ${dateAndTime(newest)}`),
    stale && warning(`Stale: the newest observation is ${age} old. The forecast starts from then, not from now.`),
  ];
}

function readingOptions(files, task, { useFiles }) {
  const options = files.options[task];
  const reading = byId("reading-options").content.firstElementChild.cloneNode(true);
  const form = reading.querySelector("form");
  // The view of sound speed has a field of its own for the position.
  form.elements[task === "current" ? "cast_time" : "position"].parentElement.remove();
  for (const [name, example] of Object.entries(EXAMPLES[task])) form.elements[name].placeholder = `e.g. ${example}`;
  for (const [name, value] of Object.entries(options)) form.elements[name].value = value;
  reading.open = Object.keys(options).length > 0;
  form.onsubmit = (event) => {
    event.preventDefault();
    useFiles(files.readWith(task, filledIn(form)));
  };
  return reading;
}
