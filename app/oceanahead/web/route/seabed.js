// The seabed that the planner uses, on a grid of its own.

import { layOut } from "../currents/field.js";

export class Seabed {
  static async of(sea, options, signal) {
    return new Seabed(await sea.plan("plan/seabed", options, { format: "safetensors" }, signal));
  }

  constructor({ lat, lon, seabed, min_depth, notes }) {
    Object.assign(this, { depth: seabed, minDepth: min_depth, notes });
    this.layout = layOut({ lat, lon, u: { shape: [1, ...seabed.shape] } });
    this.hasShallows = seabed.some((depth) => depth < min_depth);
  }

  /** In metres; NaN where it is not known. */
  at(x, y) {
    return this.depth[this.layout.find(this.layout.xOf(x), y).offset];
  }
}
