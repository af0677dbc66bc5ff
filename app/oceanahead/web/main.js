// The page: which source is chosen, and which view shows it.

import { request } from "./api.js";
import { CurrentsView } from "./currents/view.js";
import { byId, fill } from "./dom.js";
import { onFiles } from "./drop.js";
import { Job } from "./job.js";
import { ScoresView } from "./scores/view.js";
import { SoundView } from "./sound/view.js";
import { Files, Site } from "./sources.js";

const REFRESH_MS = 60_000;
const OWN_FILES = "";
const VIEW_OF_TASK = { current: "currents", ssp: "sound" };

const chosen = byId("source");
const listing = new Job(byId("sites-status"));
const files = { current: new Files(), ssp: new Files() };
let sites = new Map();
let views;

function showView() {
  const name = Object.keys(views).find((view) => location.hash === `#${view}`) ?? "currents";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  for (const [other, view] of Object.entries(views)) view.section.hidden = other !== name;
  views[name].show(sites.get(chosen.value) ?? files[views[name].task]);
}

/** Show the chosen source: in the view of `task` or, if it has data for one task only, in that one's. */
function showSource(task) {
  const url = new URL(location);
  url.search = chosen.value && new URLSearchParams({ site: chosen.value });
  const site = sites.get(chosen.value);
  const tasks = Object.keys(files).filter((each) => (site ?? files[each]).has(each));
  task ??= tasks.length === 1 && url.hash !== "#scores" && tasks[0];
  if (task) url.hash = VIEW_OF_TASK[task];
  history.replaceState(null, "", url);
  showView();
}

function openFiles(task, given, options) {
  for (const other of Object.keys(files)) if (files[other].files === given) files[other] = new Files();
  files[task] = new Files(given, options);
  chosen.value = OWN_FILES;
  showSource(task);
}

async function listSites(signal) {
  const { sites: described } = await request("sites", { signal });
  sites = new Map(described.map((site) => [site.name, new Site(site)]));
  const wanted = chosen.value;
  const options = described.map(({ name, simulated }) => new Option(simulated ? `${name} (simulated)` : name, name));
  options.push(new Option("Your files", OWN_FILES));
  // Refilling the list would close it under the user's hand.
  if (String(options.map(({ value }) => value)) === String([...chosen].map(({ value }) => value))) return;
  fill(chosen, options);
  chosen.value = sites.has(wanted) ? wanted : OWN_FILES;
}

function refresh() {
  if (!document.hidden) listing.run("", (signal) => listSites(signal).then(showView));
}

async function start(signal) {
  const { models } = await request("models", { signal });
  views ??= {
    currents: new CurrentsView(models, openFiles),
    sound: new SoundView(models, openFiles),
    scores: new ScoresView(models),
  };
  // Files work even if the database is down, or slow to answer.
  fill(chosen, new Option("Your files", OWN_FILES));
  onFiles(openFiles);
  chosen.onchange = () => showSource();
  window.onhashchange = showView;
  await listSites(signal);
  const asked = new URLSearchParams(location.search).get("site") ?? chosen[0].value;
  if (sites.has(asked) && !files.current.has() && !files.ssp.has()) chosen.value = asked;
  if (location.hash) showView();
  else showSource();
}

await listing.run("Loading the sites…", start, () => views && showView());
document.onvisibilitychange = () => views && refresh();
setInterval(document.onvisibilitychange, REFRESH_MS);
