// Keep-out areas from a GeoJSON file.

import { Problem } from "../api.js";

/** The GeoJSON as it is, for the service to check, and its polygons as rings of places, to draw. */
export async function readKeepOut(file) {
  try {
    const geojson = JSON.parse(await file.text());
    const places = (ring) => ring.map(([lon, lat]) => ({ lat, lon }));
    return { geojson, polygons: polygonsOf(geojson).map((rings) => rings.map(places)) };
  } catch {
    throw new Problem(`${file.name} cannot be read as GeoJSON polygons.`);
  }
}

function polygonsOf(shape) {
  if (shape.type === "Polygon") return [shape.coordinates];
  if (shape.type === "MultiPolygon") return shape.coordinates;
  return (shape.features ?? shape.geometries ?? [shape.geometry]).flatMap(polygonsOf);
}
