// The sea that is on screen, as every request to /plan/ gives it: currents, seabed, keep-out areas and logs.

import { asJson, checkSize, formOf, request } from "../api.js";
import { namesOf } from "../files.js";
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
    checkSize([forecast.answer.file], "These currents are", "Give a smaller box or max depth, or fewer days.");
    const body = formOf({ files: [forecast.answer.file], ...this.#parts, options: [asJson(options)] });
    return request(path, { query, body, signal });
  }

  /** For what needs the currents of the glider's past dives too. */
  planOnObservations(path, options, query, signal) {
    return this.source.send(path, "current", { options, parts: this.#parts, query, signal });
  }

  /** What a plan leaves out of what the page shows. */
  caveats(isFromLastFix) {
    const [unknown, { model }] = [this.files.of("unknown"), this.forecast.query];
    return [
      unknown.length && `Not understood, and so not used: ${namesOf(unknown)}.`,
      isFromLastFix && model && `From the last fix, the Automatic model is used. To use ${model}, type the start.`,
      this.source.description?.current.stale && "It is planned on a stale forecast.",
    ].filter(Boolean);
  }

  get #parts() {
    return { surfacings: this.logs, bathymetry: this.files.of("bathymetry") };
  }
}
