// A mission on the map: keep-out areas, the direct track, the route and its ends.

import { colour, dot, label, stroke, trace } from "../plot.js";
import { HOUR } from "../words.js";

const RADIANS = Math.PI / 180;
const ARC_POINTS = 32;

export const pixelOf = ({ lat, lon }, frame, layout) => [frame.px(layout.xOf(lon)), frame.py(lat)];

export function drawMission(context, frame, layout, { start, goal, route, keepOut, day }) {
  const pixel = (place) => pixelOf(place, frame, layout);
  // On a grid that circles the globe, a line may leave at one side and come back at the other.
  const jumps = (a, b) => a && Math.abs(layout.xOf(a.lon) - layout.xOf(b.lon)) > 180;
  const line = (places) =>
    places.flatMap((place, n) => (jumps(places[n - 1], place) ? [null, pixel(place)] : [pixel(place)]));

  for (const rings of keepOut) {
    trace(
      context,
      rings.flatMap((ring) => [null, ...line(ring)]),
    );
    Object.assign(context, { fillStyle: "#b3261e40", strokeStyle: "#b3261e", lineWidth: 1.5 }).fill("evenodd");
    context.stroke();
  }
  if (start && goal) {
    const direct = line(greatCircle(start, goal));
    stroke(context, direct, "#fffb", 4);
    stroke(context, direct, colour("ink"), 1.6, [6, 6]);
  }
  if (route) {
    stroke(context, line(route.track), "#fff", 6.5);
    stroke(context, line(route.track), colour("route"), 3.5);
    route.waypoints
      .slice(1, -1)
      .map(pixel)
      .forEach(([px, py], n) => {
        dot(context, [px, py], 4, "#fff", colour("route"));
        label(context, String(n + 1), px, py - 14, "center");
      });
    const glider = placeAt(route.track, Number(day) + 12 * HOUR, pixel);
    if (glider) drawDiamond(context, glider);
  }
  for (const [name, place] of [
    ["Start", start],
    ["Goal", goal],
  ].filter(([, known]) => known)) {
    const [px, py] = pixel(place);
    dot(context, [px, py], 7, colour("route"));
    label(context, name, px, py + 18, "center");
  }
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
