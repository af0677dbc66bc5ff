// The seabed that the planner uses, on a grid of its own.

import { layOut } from "../currents/field.js";
import { metres } from "../words.js";

export class Seabed {
  static async of(sea, options, signal) {
    return new Seabed(await sea.plan("plan/seabed", options, { format: "safetensors" }, signal), sea);
  }

  constructor({ lat, lon, seabed, min_depth, notes }, { forecast, files }) {
    Object.assign(this, { depth: seabed, minDepth: min_depth, notes });
    this.layout = layOut({ lat, lon, u: { shape: [1, ...seabed.shape] } });
    // The currents' levels show only how deep the water is at least.
    this.isLowerBound = Boolean(forecast.answer.depth) && !files.of("bathymetry").length;
    this.hasShallows = seabed.some((depth) => depth < min_depth);
    this.hasUnsounded = seabed.some(
      (depth, n) => Number.isNaN(depth) && isWater(forecast, lat[Math.floor(n / lon.length)], lon[n % lon.length]),
    );
  }

  inWords(x, y) {
    const depth = this.depth[this.layout.find(this.layout.xOf(x), y).offset];
    return Number.isNaN(depth) ? "depth unknown" : `${this.isLowerBound ? "at least " : ""}${metres(depth)} deep`;
  }
}

function isWater({ answer, layout }, lat, lon) {
  return !Number.isNaN(answer.u[layout.start(0, layout.shallowest) + layout.find(layout.xOf(lon), lat).offset]);
}
