// The service's refusals, in the words that the page uses for its fields.

const FIELDS = {
  at: "Time",
  bottom_depth: "Seabed",
  box: "Box",
  cast_time: "Cast time",
  date_order: "Date order",
  clearance: "Clearance",
  depart: "Depart",
  dive_depth: "Dive depth",
  frequency: "Frequency",
  hours: "Hours",
  keep_out: "Keep-out areas",
  max_depth: "Max depth",
  max_waypoints: "Most waypoints",
  min_depth: "Least depth",
  position: "Position",
  radius: "Waypoint radius",
  range_km: "Range",
  receiver_depth: "Receiver depth",
  since: "Since",
  source_depth: "Source depth",
  speed: "Speed",
  units: "Units",
  until: "Until",
  variables: "Variables",
};
const HOW_TO_WRITE = {
  box: "write it as south, west, north, east in degrees, such as 35,-41,37,-39",
  position: "write latitude first, as 36.5, -40.25 or as 36 30 N 40 15 W",
};
const ABOUT_A_FIELD = /^([a-z_]+)((?:\.\w+)*): (.*)/s;

export function inPageWords(detail) {
  const [, name, part, cause] = ABOUT_A_FIELD.exec(detail) ?? [];
  if (!(name in FIELDS)) return withFieldNames(detail);
  const isJargon = part || /^(Tuple|Field)/.test(cause);
  if (isJargon && name in HOW_TO_WRITE) return `${FIELDS[name]}: ${HOW_TO_WRITE[name]}.`;
  const plain = cause
    .replace(/^Input should be a (valid|finite) (number|integer).*/, "type a number, with no units.")
    .replace(/^Input should be/, "it must be")
    .replace("greater than or equal to", "at least")
    .replace("less than or equal to", "at most");
  return `${FIELDS[name]}: ${withFieldNames(plain)}`;
}

/** Only names with an underscore: the others are ordinary words already. A file's name is left alone. */
export const withFieldNames = (text) =>
  text.replace(/(?<![\w'])[a-z]+_[a-z]+(?![\w']|\.\w)/g, (name) => (name in FIELDS ? `“${FIELDS[name]}”` : name));

/** The field that a refusal asks the user to fill in or change. */
export const fieldAskedFor = (detail, names) =>
  names.find((name) => new RegExp(`option ${name}|${name} option|^${name}[:.]|${name}=`).test(detail));
