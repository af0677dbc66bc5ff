// The seabed that the planner uses, on a grid of its own.

import { layOut } from "../currents/field.js";

export class Seabed {
  static async of(sea, options, signal) {
    const answer = await sea.plan("plan/seabed", options, { format: "safetensors" }, signal);
    // The currents' levels show only how deep the water is at least.
    return new Seabed(answer, Boolean(sea.forecast.answer.depth) && !sea.files.of("bathymetry").length);
  }

  constructor({ lat, lon, seabed, min_depth }, isLowerBound) {
    Object.assign(this, { depth: seabed, minDepth: min_depth, isLowerBound });
    this.layout = layOut({ lat, lon, u: { shape: [1, ...seabed.shape] } });
    this.hasShallows = seabed.some((depth) => depth < min_depth);
  }

  /** In metres; NaN where it is not known. */
  at(x, y) {
    return this.depth[this.layout.find(this.layout.xOf(x), y).offset];
  }
}
