// A route in words: its figures, what the pilot must know before flying it, and its waypoints.

import { byId, el, facts, fill, items, table, warning } from "../dom.js";
import { inMinutes, latitude, longitude } from "../position.js";
import { date, duration, HOUR, moment, number, percent } from "../words.js";

export function showRoute(route, { source }) {
  const range = route.arrival_earliest && `${moment(route.arrival_earliest)} to ${moment(route.arrival_latest)}`;
  const noRange = route.failure_share === null ? "None: the model gives no uncertainty" : "None: no error draw arrives";
  const figures = [
    ["Arrival, UTC", moment(route.arrival)],
    ["80% range", range ?? noRange],
    ["Direct track", route.direct_hours === null ? "Blocked, or cannot be held" : duration(route.direct_hours)],
  ];
  const saved = route.direct_hours - route.duration_hours;
  const gain = saved >= 0.5 ? ` · saves ${duration(saved)}` : "";
  fill(
    byId("route-summary"),
    el(
      "p",
      { className: "headline" },
      el("strong", {}, duration(route.duration_hours)),
      `${number(route.distance_km, 1)} km${gain}`,
    ),
    el("dl", { className: "facts" }, facts(figures)),
    warningsOf(route, source).map(warning),
  );
  const last = route.waypoints.length - 1;
  const rows = route.waypoints.map(({ lat, lon, time }, n) => [
    { 0: "Start", [last]: "Goal" }[n] ?? `WP${n}`,
    latitude(lat, inMinutes),
    longitude(lon, inMinutes),
    moment(time),
  ]);
  fill(
    byId("route-details"),
    table(["Waypoint", "Latitude", "Longitude", "UTC"], rows),
    el(
      "ul",
      { className: "notes" },
      items([`The waypoint radius is ${number(route.waypoint_radius)} m.`, ...route.notes]),
    ),
  );
}

function warningsOf({ wait_hours, failure_share, hours_beyond_forecast, waypoints: [start] }, source) {
  const departure = Date.parse(start.time);
  return [
    wait_hours > 0 &&
      `Hold at the start until ${moment(departure + wait_hours * HOUR)} UTC, and only then load the file: it cannot make a glider wait.`,
    failure_share > 0 && `The glider fails to arrive in ${percent(failure_share)} of the draws of forecast error.`,
    hours_beyond_forecast > 0 &&
      `The last ${duration(hours_beyond_forecast)} lie beyond the forecast, where its last day is held.`,
    departure < Date.now() - HOUR && `This route departs in the past, on ${date(departure)}.`,
    source.description?.current.stale && "It is planned on a stale forecast.",
    "This is not a nautical chart: check each leg on one.",
  ].filter(Boolean);
}
