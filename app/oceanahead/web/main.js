// The page. The address alone says which source and view show, so that Back, reload and links all agree.

import { request } from "./api.js";
import { CurrentsView } from "./currents/view.js";
import { byId, fill, warning } from "./dom.js";
import { onFiles } from "./drop.js";
import { Files, identify } from "./files.js";
import { Job } from "./job.js";
import { ScoresView } from "./scores/view.js";
import { showShelf } from "./shelf.js";
import { SoundView } from "./sound/view.js";
import { MissingSite, OwnData, Site } from "./sources.js";

const REFRESH_MS = 60_000;
const OWN_DATA = "";
const VIEW_OF_KIND = { currents: "currents", casts: "sound" };

const chooser = byId("source");
const listing = new Job(byId("sites-status"));
const opening = new Job(byId("files-status"));
let files = new Files();
let demoGlider = [];
let sites = null;
let views;
let lastOpening = Promise.resolve();

const siteInAddress = () => new URLSearchParams(location.search).get("site");
const viewInAddress = () => Object.keys(views).find((name) => location.hash === `#${name}`);

function sourceNamed(name) {
  return name === OWN_DATA ? new OwnData(files) : (sites?.get(name) ?? new MissingSite(name, Boolean(sites)));
}

function render() {
  const [source, shown] = [sourceNamed(siteInAddress() ?? OWN_DATA), viewInAddress() ?? "currents"];
  offerSources(source);
  showShelf(files, source instanceof OwnData, useFiles);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${shown}` ? "page" : null;
  for (const [name, view] of Object.entries(views)) view.section.hidden = name !== shown;
  views[shown].show(source, withDemoGlider(source));
}

/** The simulated sea has a glider under way, unless the user has brought logs of their own. */
function withDemoGlider(source) {
  return source.description?.simulated && !files.of("surfacings").length ? files.with(demoGlider) : files;
}

function offerSources(source) {
  const offered = new Map([...(sites ?? []), [OWN_DATA, sourceNamed(OWN_DATA)], [source.name, source]]);
  const options = [...offered.values()].map(({ label, name }) => new Option(label, name));
  const listed = (list) => JSON.stringify([...list].map(({ text }) => text));
  // Refilling the list would close it under the user's hand.
  if (listed(options) !== listed(chooser)) fill(chooser, options);
  chooser.value = source.name;
}

/** With no `view`, a source that has data for one task only opens in that task's view. */
function addressOf(name, view) {
  const source = sourceNamed(name);
  const withData = ["currents", "sound"].filter((each) => source.has(views[each].task));
  view ??= withData.length === 1 && viewInAddress() !== "scores" ? withData[0] : (viewInAddress() ?? "currents");
  return new URL(`?${new URLSearchParams({ site: name })}#${view}`, location);
}

function goTo(name, view) {
  const address = addressOf(name, view);
  if (address.href !== location.href) history.pushState(null, "", address);
  render();
}

/** Files of a `kind` that is forecast from are shown. Others, such as logs, join whatever is on screen. */
function useFiles(changed, kind) {
  files = changed;
  if (kind in VIEW_OF_KIND) goTo(OWN_DATA, VIEW_OF_KIND[kind]);
  else render();
}

/** One drop at a time, so that a quick second one does not cancel the first. */
function addFiles(dropped) {
  const add = async (signal) => {
    const entries = await identify(await dropped, signal);
    const main = Object.keys(VIEW_OF_KIND).find((kind) => entries.some(({ kinds }) => kinds[0] === kind));
    useFiles(files.with(entries), main);
  };
  lastOpening = lastOpening.finally(() => opening.run("Reading the files…", add));
}

async function listSites(signal) {
  const { sites: described } = await request("sites", { signal });
  sites = new Map(described.map((site) => [site.name, new Site(site, siteChanged)]));
}

function siteChanged() {
  const words = "Nothing was saved: the site has new data. Check what the screen shows now, then download again.";
  fill(byId("unsaved"), warning(words));
  byId("unsaved").scrollIntoView({ block: "nearest" });
  addEventListener("click", () => fill(byId("unsaved")), { once: true });
  refresh();
}

function refresh() {
  if (views && !document.hidden) return listing.run("", (signal) => listSites(signal).then(render));
}

async function start(signal) {
  const { models } = await request("models", { signal });
  const page = { useFiles, showSoundAt };
  views ??= {
    currents: new CurrentsView(models, page),
    sound: new SoundView(models, page),
    scores: new ScoresView(models),
  };
  // Files work even if the database is down, or slow to answer.
  offerSources(sourceNamed(OWN_DATA));
  onFiles(addFiles);
  chooser.onchange = () => goTo(chooser.value);
  window.onpopstate = render;
  await listSites(signal);
  if ([...sites.values()].some(({ description }) => description.simulated))
    demoGlider = [{ id: "demo", file: await request("simulated-glider.csv", { signal }), kinds: ["surfacings"] }];
  const [firstSite = OWN_DATA] = sites.keys();
  history.replaceState(null, "", addressOf(siteInAddress() ?? firstSite, viewInAddress()));
  render();
}

function showSoundAt(place, time) {
  goTo(siteInAddress() ?? OWN_DATA, "sound");
  views.sound.moveTo(place, time);
}

await listing.run("Loading the sites…", start, () => views && render());
document.onvisibilitychange = refresh;
setInterval(refresh, REFRESH_MS);
