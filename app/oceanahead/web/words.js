// Times and quantities in words. Every time is UTC.

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

// "Sun, 03 Jan 2027 06:00:00 GMT" is the same in every browser and language.
const parts = (time) => new Date(time).toUTCString().replace(/, 0?/, " ").split(" ");
const clock = (time) => parts(time)[4].slice(0, 5);

export const shortDate = (time) => parts(time).slice(1, 3).join(" ");
export const date = (time) => parts(time).slice(1, 4).join(" ");
export const weekday = (time) => parts(time).slice(0, 4).join(" ");
export const moment = (time) => `${shortDate(time)} ${clock(time)}`;
export const fullMoment = (time) => `${date(time)} ${clock(time)} UTC`;
export const dateAndTime = (time) => (new Date(time) % DAY ? fullMoment(time) : date(time));
/** As one types it into a field. */
export const typedTime = (time) => new Date(time).toISOString().slice(0, 16).replace("T", " ");

export const number = (value, decimals = 0) => value.toLocaleString("en", { maximumFractionDigits: decimals });
export const count = (amount, noun) => `${number(amount)} ${noun}${Math.round(amount) === 1 ? "" : "s"}`;
export const percent = (share) => `${number(100 * share, 1)}%`;
export const metres = (depth) => `${number(depth, depth < 100 ? 1 : 0)} m`;

export function duration(hours) {
  const minutes = Math.round(60 * hours);
  if (minutes < 60) return `${minutes} min`;
  const rest = (amount, unit) => (amount ? ` ${amount} ${unit}` : "");
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h${rest(minutes % 60, "min")}`;
  const whole = Math.round(hours);
  return `${Math.floor(whole / 24)} d${rest(whole % 24, "h")}`;
}
