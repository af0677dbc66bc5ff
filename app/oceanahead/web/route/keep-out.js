// Keep-out areas: those of the dropped GeoJSON files, and those drawn on the map.

import { Problem } from "../api.js";

export class KeepOut {
  /** Each is a list of rings of `[lon, lat]`. */
  drawn = [];
  /** The corners of the area that is being drawn; null while none is. */
  corners = null;
  #filed = [];
  /** Rejected for a bad file, so that no plan can ignore it. */
  #reading = Promise.resolve([]);

  /** Resolves once the files' polygons can be drawn. */
  async useFiles(files) {
    this.#filed = [];
    const reading = (this.#reading = Promise.all(files.map(readGeoJson)));
    const shapes = await reading;
    if (reading === this.#reading) this.#filed = shapes.flatMap(polygonsOf);
  }

  /** Fewer than three corners enclose nothing. */
  finishDrawing() {
    if (this.corners.length > 2) this.drawn = [...this.drawn, [[...this.corners, this.corners[0]]]];
    this.corners = null;
  }

  get polygons() {
    return [...this.#filed, ...this.drawn];
  }

  /** The files as they are, for the service to check and to warn of. Undefined if there are no areas. */
  async geojson() {
    if (this.corners) throw new Problem("Finish the keep-out area first, or the plan would not avoid it.");
    const drawn = this.drawn.map((coordinates) => ({ type: "Polygon", coordinates }));
    const geometries = [...(await this.#reading).flatMap(geometriesOf), ...drawn];
    const features = geometries.map((geometry) => ({ type: "Feature", geometry }));
    return features.length ? { type: "FeatureCollection", features } : undefined;
  }
}

async function readGeoJson(file) {
  try {
    const shape = JSON.parse(await file.text());
    if (polygonsOf(shape).length) return shape;
  } catch {
    // The message below covers it.
  }
  throw new Problem(`${file.name} holds no GeoJSON polygons. Mend it, or remove it from the list of files.`);
}

function geometriesOf(shape) {
  if (shape.type === "Feature") return shape.geometry ? geometriesOf(shape.geometry) : [];
  return (shape.features ?? shape.geometries)?.flatMap(geometriesOf) ?? [shape];
}

/** Each is a list of rings of `[lon, lat]`. Points and lines are passed over. */
export function polygonsOf(shape) {
  return geometriesOf(shape).flatMap(
    ({ type, coordinates }) => ({ Polygon: [coordinates], MultiPolygon: coordinates })[type] ?? [],
  );
}
