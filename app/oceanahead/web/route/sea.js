// The sea that is on screen, as every request to /plan/ gives it: currents, seabed, keep-out areas and logs.

import { asJson, checkSize, formOf, request } from "../api.js";
import { Site } from "../sources.js";

export class Sea {
  /** `forecast` is `{ query, answer, layout }`, on all its levels. */
  constructor(source, files, forecast) {
    Object.assign(this, { source, files, forecast, logs: files.of("surfacings") });
  }

  /** Plan on the forecast. The service has a site's default one; any other is sent as it is on screen. */
  plan(path, options, query, signal) {
    const { source, forecast } = this;
    if (source instanceof Site && !forecast.query.model) return this.planOnObservations(path, options, query, signal);
    checkSize(forecast.answer.file.size, "These currents are", "Give a smaller box or max depth, or fewer days.");
    const body = formOf({ files: [forecast.answer.file], ...this.#parts, options: [asJson(options)] });
    return request(path, { query, body, signal });
  }

  /** For what needs the currents of the glider's past dives too. */
  planOnObservations(path, options, query, signal) {
    return this.source.send(path, "current", { options, parts: this.#parts, query, signal });
  }

  get #parts() {
    return { surfacings: this.logs, bathymetry: this.files.of("bathymetry").slice(-1) };
  }
}
