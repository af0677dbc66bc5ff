// A route in words: its figures, what the pilot must know before flying it, and its waypoints.

import { byId, el, facts, fill, table, warning } from "../dom.js";
import { noteItems, withFieldNames } from "../messages.js";
import { inMinutes, latitude, longitude } from "../position.js";
import { count, date, duration, HOUR, metres, moment, number } from "../words.js";

export function showRoute(route, sea) {
  const refusal = route.file_refusal?.detail ?? "";
  // A refusal quotes the warning that led to it.
  const warnings = warningsOf(route, sea).filter((words) => !refusal.includes(words));
  fill(
    byId("route-summary"),
    headline(route),
    el("dl", { className: "facts" }, facts(figuresOf(route))),
    refusal && el("p", { className: "problem" }, withFieldNames(refusal)),
    warnings.map(withFieldNames).map(warning),
  );
  const notes = route.notes.filter((note) => !route.warnings.includes(note) && note !== refusal);
  const radius = `The waypoint radius is ${number(route.waypoint_radius)} m.`;
  fill(byId("route-details"), waypointTable(route), el("ul", { className: "notes" }, noteItems([radius, ...notes])));
  for (const button of byId("route-downloads").querySelectorAll(".primary")) button.disabled = Boolean(refusal);
}

function headline({ duration_hours, direct_hours, distance_km }) {
  const saved = direct_hours - duration_hours;
  const way = `${number(distance_km, 1)} km${saved >= 0.5 ? ` · saves ${duration(saved)}` : ""}`;
  return el("p", { className: "headline" }, el("strong", {}, duration(duration_hours)), way);
}

function figuresOf({ arrival, arrival_earliest, arrival_latest, failure_share, direct_hours }) {
  const noRange = failure_share === null ? "None" : "None: it arrives in no trial";
  return [
    ["Arrival, UTC", moment(arrival)],
    ["80% range", arrival_earliest ? `${moment(arrival_earliest)} to ${moment(arrival_latest)}` : noRange],
    ["Direct track", direct_hours === null ? "Blocked, or cannot be held" : duration(direct_hours)],
  ];
}

function waypointTable({ waypoints, legs }) {
  const leastDepth = (leg) => (leg?.least_depth == null ? "" : metres(leg.least_depth));
  const rows = waypoints.map(({ name, lat, lon, time }, n) => [
    name,
    latitude(lat, inMinutes),
    longitude(lon, inMinutes),
    moment(time),
    leastDepth(legs[n - 1]),
  ]);
  return table(["", "Latitude", "Longitude", "UTC", "Least depth"], rows);
}

function warningsOf(route, sea) {
  const isMission = "stations" in route;
  const departure = Date.parse(route.waypoints[0].time);
  return [
    ...(isMission ? whatTheFileLeavesOut(route) : []),
    ...sea.caveats(isMission),
    ...route.warnings,
    !isMission && departure < Date.now() - HOUR && `This route departs in the past, on ${date(departure)}.`,
    "This is not a nautical chart: check each leg on one.",
  ].filter(Boolean);
}

function whatTheFileLeavesOut({ stations, waypoints, next_waypoints: listed }) {
  const passed = stations.filter((station) => station.passed).map(({ name }) => name);
  return [
    passed.length && `The logs show the glider at ${passed.join(", ")} already. To go there again, type the start.`,
    listed.length < waypoints.length - 1 &&
      `The glider's file holds only the next ${count(listed.length, "waypoint")}, up to ${listed.at(-1).name}.`,
  ];
}
