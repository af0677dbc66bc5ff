// Positions as people type and read them.

import { Problem } from "./api.js";

export const wrap = (lon) => lon - 360 * Math.floor((lon + 180) / 360);

const PLAIN = /^([+-]?\d*\.?\d+)°?(?:\s*[,;]\s*|\s+)([+-]?\d*\.?\d+)°?$/;
const ANGLE = String.raw`(\d+(?:\.\d+)?(?: \d+(?:\.\d+)?){0,2})`;
const LETTER_LAST = new RegExp(`^${ANGLE} ?(?<ns>[NS])[ ,;]*${ANGLE} ?(?<ew>[EW])$`);
const LETTER_FIRST = new RegExp(`^(?<ns>[NS]) ?${ANGLE}[ ,;]*(?<ew>[EW]) ?${ANGLE}$`);

/** Latitude then longitude: signed degrees, or degrees, minutes and seconds with N or S and E or W. */
export function readPosition(text, name) {
  const [lat, lon] = readAngles(text.trim().toUpperCase().replaceAll("−", "-"));
  if (Math.abs(lat) <= 90 && Math.abs(lon) <= 360) return { lat, lon };
  throw new Problem(`The ${name} is not a position. Write latitude first, as 36.5, -40.25 or as 36 30 N 40 15 W.`);
}

function readAngles(text) {
  const plain = PLAIN.exec(text);
  // "36,5" is more likely half of a position with decimal commas than a whole one.
  if (plain) return /^[+-]?\d+,\d+$/.test(text) ? [] : [Number(plain[1]), Number(plain[2])];
  const spaced = text.replace(/[°º'′’"″\s]+/g, " ").trim();
  const lettered = LETTER_LAST.exec(spaced) ?? LETTER_FIRST.exec(spaced);
  if (!lettered) return [];
  const [lat, lon] = lettered
    .slice(1)
    .filter((part) => /\d/.test(part))
    .map(degrees);
  return [lettered.groups.ns === "S" ? -lat : lat, lettered.groups.ew === "W" ? -lon : lon];
}

function degrees(angle) {
  const parts = angle.split(" ").map(Number);
  const isSound = parts.slice(1).every((part, before) => part < 60 && Number.isInteger(parts[before]));
  return isSound ? parts.reduce((sum, part, place) => sum + part / 60 ** place, 0) : NaN;
}

export const typedPosition = ({ lat, lon }) => `${lat.toFixed(4)}, ${wrap(lon).toFixed(4)}`;

const lettered = (angle, letters, write) => write(Math.abs(angle)) + letters[Number(angle < 0)];
const decimal = (angle) => `${Number(angle.toFixed(4))}°`;

export const latitude = (lat, write = decimal) => lettered(lat, "NS", write);
export const longitude = (lon, write = decimal) => lettered(wrap(lon), "EW", write);
export const place = ({ lat, lon }) => `${latitude(lat)} ${longitude(lon)}`;

/** As gliders' files have it. Rounding before the split carries 60 minutes into the degree. */
export function inMinutes(angle) {
  const hundredths = Math.round(6000 * angle);
  return `${Math.floor(hundredths / 6000)}°${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}′`;
}
