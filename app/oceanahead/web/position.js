// Positions in words. The service reads those that people type.

export const wrap = (lon) => lon - 360 * Math.floor((lon + 180) / 360);

export const typedPosition = ({ lat, lon }) => `${lat.toFixed(4)}, ${wrap(lon).toFixed(4)}`;

const lettered = (angle, letters, write) => write(Math.abs(angle)) + letters[Number(angle < 0)];
const decimal = (angle) => `${Number(angle.toFixed(4))}°`;

export const latitude = (lat, write = decimal) => lettered(lat, "NS", write);
export const longitude = (lon, write = decimal) => lettered(wrap(lon), "EW", write);
export const place = ({ lat, lon }) => `${latitude(lat)} ${longitude(lon)}`;

const inName = (angle) => angle.toFixed(2);
export const placeInName = ({ lat, lon }) => `${latitude(lat, inName)}-${longitude(lon, inName)}`;

/** As gliders' files have it. Rounding before the split carries 60 minutes into the degree. */
export function inMinutes(angle) {
  const hundredths = Math.round(6000 * angle);
  return `${Math.floor(hundredths / 6000)}°${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}′`;
}
