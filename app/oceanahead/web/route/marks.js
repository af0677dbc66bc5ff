// A plan on the map: keep-out areas, the glider's dives, its drift or reach, the route and its stops.

import { colour, dot, label, segment, stroke, trace } from "../plot.js";
import { polygonsOf } from "./keep-out.js";

const PIXELS_FOR_METRE_A_SECOND = 90;
const PIXELS_BETWEEN_ARROWS = 16;
const RADIANS = Math.PI / 180;
const ARC_POINTS = 32;

export const pixelOf = ({ lat, lon }, frame, layout) => [frame.px(layout.xOf(lon)), frame.py(lat)];

export function drawPlan(context, frame, layout, { stops, route, keepOut, dives, outlook, time }) {
  const pixel = (place) => pixelOf(place, frame, layout);
  // On a grid that circles the globe, a line may leave at one side and come back at the other.
  const jumps = (a, b) => a && Math.abs(layout.xOf(a.lon) - layout.xOf(b.lon)) > 180;
  const line = (places) =>
    places.flatMap((place, n) => (jumps(places[n - 1], place) ? [null, pixel(place)] : [pixel(place)]));
  const ringLine = (ring) => line(ring.map(([lon, lat]) => ({ lat, lon })));
  const drawArea = (rings, shade, opacity) => {
    const outline = rings.flatMap((ring) => [null, ...ringLine(ring)]);
    trace(context, outline);
    Object.assign(context, { fillStyle: shade + opacity }).fill("evenodd");
    stroke(context, outline, "#fffb", 3.5);
    stroke(context, outline, shade, 1.5);
  };

  for (const rings of outlook ? polygonsOf(outlook.areas) : []) drawArea(rings, colour("outlook"), "30");
  if (outlook?.track) stroke(context, line(outlook.track), colour("outlook"), 2.5);
  for (const rings of keepOut.polygons) drawArea(rings, colour("danger"), "40");
  if (keepOut.corners) {
    drawArea([keepOut.corners], colour("danger"), "20");
    for (const corner of ringLine(keepOut.corners).filter(Boolean)) dot(context, corner, 4, colour("danger"));
  }
  if (dives.length) drawDives(context, dives, line(dives), pixel);
  const ahead = route?.stations ? [route.waypoints[0], ...route.stations.filter(({ passed }) => !passed)] : stops;
  for (const [n, stop] of ahead.slice(1).entries()) {
    const direct = line(greatCircle(ahead[n], stop));
    stroke(context, direct, "#fffb", 4);
    stroke(context, direct, colour("ink"), 1.6, [6, 6]);
  }
  if (route) {
    stroke(context, line(route.track), "#fff", 6.5);
    stroke(context, line(route.track), colour("route"), 3.5);
    for (const waypoint of route.waypoints) dot(context, pixel(waypoint), 4, "#fff", colour("route"));
    const glider = placeAt(route.track, time, pixel);
    if (glider) drawDiamond(context, glider);
  }
  if (dives.length) {
    const [px, py] = pixel(dives.at(-1));
    label(context, "Last fix", px, py - 16, "center");
  }
  for (const stop of stops) {
    const [px, py] = pixel(stop);
    dot(context, [px, py], 7, colour("route"));
    label(context, stop.name || stop.role, px, py + 18, "center");
  }
}

/** From each fix that has room, a line shows the current that the glider measured, and another the field's. */
function drawDives(context, dives, track, pixel) {
  stroke(context, track, "#fff", 4.5);
  stroke(context, track, colour("ink"), 2);
  let last = [Infinity, Infinity];
  for (const dive of dives.toReversed()) {
    const [px, py] = pixel(dive);
    if (Math.hypot(px - last[0], py - last[1]) < PIXELS_BETWEEN_ARROWS) continue;
    last = [px, py];
    for (const [current, shade] of [
      [dive.field, "field"],
      [dive, "measured"],
    ].filter(([each]) => each?.u != null)) {
      const tip = [px + PIXELS_FOR_METRE_A_SECOND * current.u, py - PIXELS_FOR_METRE_A_SECOND * current.v];
      segment(context, last, tip, "#fff", 4);
      segment(context, last, tip, colour(shade), 2);
    }
  }
  dot(context, pixel(dives.at(-1)), 6, colour("ink"));
}

function drawDiamond(context, [px, py]) {
  trace(context, [
    [px - 7, py],
    [px, py - 7],
    [px + 7, py],
    [px, py + 7],
  ]);
  context.closePath();
  Object.assign(context, { fillStyle: colour("ink"), strokeStyle: "#fff", lineWidth: 1.5 }).fill();
  context.stroke();
}

function placeAt(track, time, pixel) {
  const next = track.findIndex((point) => Date.parse(point.time) > time);
  if (next < 1) return null;
  const [from, to] = [track[next - 1], track[next]];
  const share = (time - Date.parse(from.time)) / (Date.parse(to.time) - Date.parse(from.time));
  return pixel(from).map((value, axis) => value + share * (pixel(to)[axis] - value));
}

function greatCircle(...ends) {
  const [from, to] = ends.map(({ lat, lon }) => {
    const level = Math.cos(lat * RADIANS);
    return [level * Math.cos(lon * RADIANS), level * Math.sin(lon * RADIANS), Math.sin(lat * RADIANS)];
  });
  return Array.from({ length: ARC_POINTS + 1 }, (_, n) => {
    const [x, y, z] = from.map((value, axis) => value + (n / ARC_POINTS) * (to[axis] - value));
    return { lat: Math.atan2(z, Math.hypot(x, y)) / RADIANS, lon: Math.atan2(y, x) / RADIANS };
  });
}
