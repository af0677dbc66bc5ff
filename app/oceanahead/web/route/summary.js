// A route in words: its figures, what the pilot must know before flying it, and its waypoints.

import { byId, el, facts, fill, items, table, warning } from "../dom.js";
import { withFieldNames } from "../messages.js";
import { inMinutes, latitude, longitude } from "../position.js";
import { date, duration, HOUR, metres, moment, number } from "../words.js";

export function showRoute(route, source) {
  const range = route.arrival_earliest && `${moment(route.arrival_earliest)} to ${moment(route.arrival_latest)}`;
  const noRange = route.failure_share === null ? "None" : "None: it arrives in no trial";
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
  const leastDepth = (leg) => (leg?.least_depth == null ? "" : metres(leg.least_depth));
  const rows = route.waypoints.map(({ name, lat, lon, time }, n) => [
    name,
    latitude(lat, inMinutes),
    longitude(lon, inMinutes),
    moment(time),
    leastDepth(route.legs[n - 1]),
  ]);
  const passed = route.stations?.filter((station) => station.passed).map(({ name }) => name);
  const notes = [
    passed?.length && `Passed already: ${passed.join(", ")}.`,
    route.next_waypoints && `A glider file lists the next ${route.next_waypoints.length} waypoints.`,
    `The waypoint radius is ${number(route.waypoint_radius)} m.`,
    ...route.notes.filter((note) => !route.warnings.includes(note)),
  ];
  fill(
    byId("route-details"),
    table(["", "Latitude", "Longitude", "UTC", "Least depth"], rows),
    el("ul", { className: "notes" }, items(notes.filter(Boolean).map(withFieldNames))),
  );
  for (const button of byId("route-downloads").querySelectorAll(".primary")) button.disabled = !!route.file_refusal;
}

function warningsOf({ warnings, file_refusal, waypoints: [start], fix_age_hours }, source) {
  const departure = Date.parse(start.time);
  return [
    file_refusal?.detail,
    ...warnings,
    fix_age_hours === undefined &&
      departure < Date.now() - HOUR &&
      `This route departs in the past, on ${date(departure)}.`,
    source.description?.current.stale && "It is planned on a stale forecast.",
    "This is not a nautical chart: check each leg on one.",
  ]
    .filter(Boolean)
    .map(withFieldNames);
}
