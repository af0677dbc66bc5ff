// A forecast of currents, laid out for drawing: as a grid, as scattered points, or as a section in time.

import { clamp } from "../plot.js";
import { latitude, longitude, place, wrap } from "../position.js";
import { DAY, metres, moment, shortDate } from "../words.js";

const DEGREES = { xAxis: { name: (x) => longitude(x) }, yAxis: { name: (y) => latitude(y) } };
const LONE_CELL = 0.1;

/** Cell centres in rising order, the edges between them, and each one's `index` in the answer. */
class Axis {
  constructor(values) {
    this.index = [...values.keys()].sort((a, b) => values[a] - values[b]);
    const centres = (this.centres = this.index.map((index) => values[index]));
    const beyond = (end, inner) => (centres.length > 1 ? 2 * centres.at(end) - centres.at(inner) : null);
    const padded = [beyond(0, 1) ?? centres[0] - LONE_CELL, ...centres, beyond(-1, -2) ?? centres[0] + LONE_CELL];
    this.edges = padded.slice(1).map((centre, n) => (centre + padded[n]) / 2);
    this.range = [this.edges[0], this.edges.at(-1)];
  }

  /** The cell that holds `value`, or the nearest. */
  cellAt(value) {
    let [low, high] = [0, this.centres.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      [low, high] = this.edges[middle] <= value ? [middle, high] : [low, middle - 1];
    }
    return low;
  }
}

const counted = (length) => new Axis(Array.from({ length }, (_, n) => n));
const countedAxis = (name) => ({ name, leastStep: 1 });

/** Longitudes that rise without a jump, starting after the widest gap: so a grid across the dateline stays whole. */
function eastward(lon) {
  const sorted = Float64Array.from(lon).sort();
  const gaps = sorted.map((value, n) => (sorted[n + 1] ?? sorted[0] + 360) - value);
  const widest = gaps.reduce((best, gap, n) => (gap > gaps[best] ? n : best), 0);
  const west = gaps.at(-1) > 0 && gaps[widest] > 1.5 * gaps.at(-1) ? sorted[widest + 1] : sorted[0];
  return Float64Array.from(lon, (value) => (value < west ? value + 360 : value));
}

/**
 * Every layout has `xRange`, `yRange`, the axes' names, `start(step, level)` of a picture's values in the answer,
 * and `find(x, y, frame)`, which gives a place's `offset` from that start, its `name` and where it is drawn.
 */
export function layOut(answer) {
  const [steps, ...inner] = answer.u.shape;
  const horizontal = answer.depth ? inner.slice(1) : inner;
  const cells = horizontal.reduce((product, size) => product * size, 1);
  const levels = answer.depth?.length ?? 1;
  const isHourly = answer.time?.length > 1 && answer.time[1] - answer.time[0] < DAY;
  const shallowest = answer.depth?.indexOf(Math.min(...answer.depth)) ?? 0;
  const sizes = { steps, cells, levels, shallowest, isHourly };
  const start = (step, level) => (step * levels + level) * cells;
  if (cells === 1 || (horizontal.length === 1 && !answer.lat)) return { ...sizes, ...section(answer, sizes) };
  return { ...sizes, start, size: cells, ...(horizontal.length === 2 ? grid(answer, horizontal) : points(answer)) };
}

function cellsOf(columns, rows, [rowStride, columnStride], name) {
  const rowOffsets = rows.index.map((index) => index * rowStride);
  const columnOffsets = columns.index.map((index) => index * columnStride);
  const find = (x, y) => {
    const [column, row] = [columns.cellAt(x), rows.cellAt(y)];
    const box = [columns.edges[column], rows.edges[row], columns.edges[column + 1], rows.edges[row + 1]];
    return { offset: rowOffsets[row] + columnOffsets[column], box, name: name(x, y, column, row) };
  };
  return { columns, rows, rowOffsets, columnOffsets, xRange: columns.range, yRange: rows.range, find };
}

function grid({ lat, lon }, [height, width]) {
  if (!lat) {
    const name = (_x, _y, column, row) => `Row ${row}, column ${column}`;
    const axes = { xAxis: countedAxis(String), yAxis: countedAxis(String), aspect: 1, isSmooth: true };
    return { ...cellsOf(counted(width), counted(height), [width, 1], name), ...axes };
  }
  const name = (x, y) => place({ lat: Number(y.toFixed(3)), lon: Number(x.toFixed(3)) });
  const cells = cellsOf(new Axis(eastward(lon)), new Axis(lat), [width, 1], name);
  return { ...cells, ...onEarth(cells), isSmooth: true, isRoutable: true };
}

function points({ lat, lon }) {
  const xs = eastward(lon);
  const extent = (values) => [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const extents = [extent(xs), extent(lat)];
  const widest = Math.max(...extents.map(([low, high]) => high - low)) || LONE_CELL;
  const [xRange, yRange] = extents.map(([low, high]) => {
    const margin = Math.max(0.2 * widest, (0.6 * widest - (high - low)) / 2);
    return [low - margin, high + margin];
  });
  const find = (x, y, frame) => {
    const [px, py] = [frame.px(x), frame.py(y)];
    const apart = (n) => (frame.px(xs[n]) - px) ** 2 + (frame.py(lat[n]) - py) ** 2;
    const offset = xs.reduce((best, _, n) => (apart(n) < apart(best) ? n : best), 0);
    return { offset, point: [xs[offset], lat[offset]], name: place({ lat: lat[offset], lon: xs[offset] }) };
  };
  return { xs, ys: lat, xRange, yRange, find, ...onEarth({ xRange, yRange }) };
}

/** A mooring, or points with no position: time runs across, and depths or points run down. */
function section({ time, depth }, { steps, cells, levels, isHourly }) {
  const when = isHourly ? moment : shortDate;
  const isMooring = cells === 1 && Boolean(depth);
  const rank = (level) => depth.filter((other) => other < level).length;
  const rows = new Axis(
    Array.from({ length: isMooring ? levels : cells }, (_, n) => -(isMooring ? rank(depth[n]) : n)),
  );
  if (rows.centres.length === 1) rows.range = rows.edges = [-0.5, 0.5];
  const rowName = (row) => (isMooring ? metres(depth[rows.index[row]]) : `Point ${rows.index[row] + 1}`);
  const name = (_x, _y, column, row) => `${when(time[column])}, ${rowName(row)}`;
  return {
    ...cellsOf(counted(steps), rows, [1, levels * cells], name),
    xAxis: { name: (x) => when(time[x]), leastStep: isHourly ? steps / 5 : 1 },
    yAxis: countedAxis((y) => rowName(rows.cellAt(y))),
    start: (_step, level) => (isMooring ? 0 : level * cells),
    size: (steps - 1) * levels * cells + rows.centres.length,
    isSection: true,
    isMooring,
  };
}

function onEarth({ xRange: [west, east], yRange: [south, north] }) {
  const middle = (west + east) / 2;
  const aspect = Math.cos((clamp((south + north) / 2, -85, 85) * Math.PI) / 180);
  return { ...DEGREES, aspect, xOf: (lon) => middle + wrap(lon - middle) };
}
