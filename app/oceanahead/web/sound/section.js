// Sound speed along a route, in a dialog.

import { byId, fill } from "../dom.js";
import { Downloads, namedFor } from "../downloads.js";
import { Job } from "../job.js";
import { noteItems } from "../messages.js";
import { simulatedBadge } from "../origin.js";
import { placeInName } from "../position.js";

const job = new Job(byId("section-status"));
let fetchFile = null;
const downloads = new Downloads(byId("section-downloads"), (format, signal) => fetchFile(format, signal));

/** From the source's casts or, if it has none, from the atlas. */
export function showSection(source, files, route) {
  const [dialog, picture] = [byId("section-dialog"), byId("section-picture")];
  const options = { waypoints: route.map(({ lat, lon }) => ({ lat, lon })), at: route[0].time };
  const parts = { bathymetry: files.of("bathymetry") };
  const ask = (format, signal) => source.sendCasts("predict/section", { options, parts, query: { format }, signal });
  fetchFile = async (format, signal) => {
    const file = await ask(format, signal);
    await source.checkUnchanged("ssp", signal);
    const label = source.description?.simulated ? "simulated-" : "";
    return namedFor(file, `${label}section_${placeInName(route[0])}`, options.at);
  };
  dialog.onclose = () => {
    job.cancel();
    downloads.cancel();
    URL.revokeObjectURL(picture.src);
  };
  byId("section").hidden = true;
  fill(byId("section-origin"), simulatedBadge(source));
  dialog.showModal();
  job.run("Drawing the section…", async (signal) => {
    const [png, { notes }] = await Promise.all([ask("png", signal), ask("json", signal)]);
    picture.src = URL.createObjectURL(png);
    fill(byId("section-notes"), noteItems(notes));
    byId("section").hidden = false;
  });
}
