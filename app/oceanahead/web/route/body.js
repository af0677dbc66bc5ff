// The body of a route request.

import { checkSize } from "../api.js";
import { Site } from "../sources.js";

const ARRAYS = ["u", "v", "u_std", "v_std"];
const BUSY_MS = 20;
const written = new WeakMap();

/** The service has a site's default forecast, which `isLive`: a push changes it. Any other is sent as it is on screen. */
export async function routeBody({ source, answer, isDefault }, mission, signal) {
  const isLive = source instanceof Site && isDefault;
  if (!isLive && !written.has(answer)) written.set(answer, await currentsAsJson(answer, signal));
  const currents = isLive ? [`"site":${JSON.stringify(source.name)}`] : ['"currents":', written.get(answer)];
  return {
    isLive,
    body: new Blob(["{", ...currents, ",", JSON.stringify(mission).slice(1)], { type: "application/json" }),
  };
}

/** To 0.1 mm/s, which halves the text. It pauses often, so that the page keeps answering. */
async function currentsAsJson(answer, signal) {
  const [lat, lon, depth] = [answer.lat, answer.lon, answer.depth].map((axis) => axis && [...axis]);
  const blobs = [];
  const texts = [JSON.stringify({ time: answer.time, lat, lon, depth }).slice(0, -1)];
  let pauseAt = 0;
  const write = async (values, [length, ...inner]) => {
    if (!inner.length) return texts.push(JSON.stringify(Array.from(values, (value) => Math.round(value * 1e4) / 1e4)));
    const size = values.length / length;
    for (let row = 0; row < length; row++) {
      texts.push(row ? "," : "[");
      await write(values.subarray(row * size, (row + 1) * size), inner);
      if (performance.now() < pauseAt) continue;
      blobs.push(new Blob(texts.splice(0)));
      checkSize(
        new Blob(blobs).size,
        "As a route request, these currents are",
        "Give a smaller box or max depth in the reading options.",
      );
      await new Promise((resume) => setTimeout(resume));
      signal.throwIfAborted();
      pauseAt = performance.now() + BUSY_MS;
    }
    texts.push("]");
  };
  for (const name of ARRAYS.filter((each) => answer[each])) {
    texts.push(`,"${name}":`);
    await write(answer[name], answer[name].shape);
  }
  return new Blob([...blobs, ...texts, "}"]);
}
