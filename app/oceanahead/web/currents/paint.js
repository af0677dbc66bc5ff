// One picture of a field: colours, land and arrows. The work follows the screen's size, not the grid's.

import { clamp, colour } from "../plot.js";
import { rgb, SHADES } from "./layers.js";

const ARROW_SPACING = 26;
const DARK_SHADE = 0.52 * SHADES;

const packed = (channels) => new Uint32Array(Uint8Array.of(...channels, 255).buffer)[0];
const scratch = document.createElement("canvas");

/**
 * A picture has `u`, `v`, `surface` (NaN on land), `shades`, `top`, `fastest` and perhaps a `seabed`.
 * The colours show the size of the vectors in `coloured` or, if that is null, the seabed.
 */
export function paint(context, frame, layout, picture) {
  const { coloured, seabed, top } = picture;
  const sizes = coloured?.[0].map((east, at) => (SHADES / top) * Math.sqrt(east * east + coloured[1][at] ** 2));
  const shadeOf = (at) => (sizes ? Math.min(SHADES - 1, Math.floor(sizes[at])) : 0);
  frame.clipped(context, () => {
    if (!sizes) paintSeabed(context, frame, layout, picture);
    else if (layout.columns) paintCells(context, frame, layout, sizes, picture);
    if (seabed?.hasShallows || seabed?.hasUnsounded) hatchShallows(context, frame, layout, picture);
    const arrows = layout.columns ? arrowsOn(frame, layout) : paintPoints(context, frame, layout, picture, shadeOf);
    const [dark, light] = [new Path2D(), new Path2D()];
    for (const [px, py, at] of arrows.places) {
      const [u, v] = [picture.u[at], picture.v[at]];
      const length = arrows.longest * clamp(Math.hypot(u, v) / picture.fastest, 0, 1) ** 0.7;
      if (length > 0)
        addArrow(
          layout.columns && shadeOf(at) > DARK_SHADE ? light : dark,
          px,
          py,
          Math.atan2(-v, u),
          length,
          !layout.columns,
        );
    }
    Object.assign(context, { lineWidth: 1.15, strokeStyle: "#17262fc0" }).stroke(dark);
    Object.assign(context, { strokeStyle: "#ffffffe0" }).stroke(light);
  });
}

function addArrow(path, px, py, angle, length, fromTail) {
  const along = (distance, turn = 0) => [distance * Math.cos(angle + turn), distance * Math.sin(angle + turn)];
  const [dx, dy] = along(length);
  const [tipX, tipY] = fromTail ? [px + dx, py + dy] : [px + dx / 2, py + dy / 2];
  path.moveTo(tipX - dx, tipY - dy);
  path.lineTo(tipX, tipY);
  for (const turn of [-0.45, 0.45]) {
    const [backX, backY] = along(Math.min(6, 0.4 * length), turn);
    path.moveTo(tipX, tipY);
    path.lineTo(tipX - backX, tipY - backY);
  }
}

/** For each pixel along an axis: the offsets of its own cell and of the nearer neighbour, and that neighbour's weight. */
function lookUp(axis, offsets, pixels, valueAt, isSmooth) {
  const [own, next, weight] = [new Int32Array(pixels), new Int32Array(pixels), new Float32Array(pixels)];
  for (let pixel = 0; pixel < pixels; pixel++) {
    const value = valueAt(pixel + 0.5);
    const cell = axis.cellAt(value);
    const neighbour = isSmooth ? clamp(cell + Math.sign(value - axis.centres[cell]), 0, offsets.length - 1) : cell;
    own[pixel] = offsets[cell];
    next[pixel] = offsets[neighbour];
    weight[pixel] =
      neighbour === cell ? 0 : (value - axis.centres[cell]) / (axis.centres[neighbour] - axis.centres[cell]);
  }
  return { own, next, weight };
}

/** As for the planner, land is whole cells, and values are linear between the nodes that have water. */
function paintCells(context, frame, layout, sizes, { surface, shades }) {
  const palette = Uint32Array.from([...shades, rgb(colour("land")), rgb(colour("seabed"))], packed);
  const [across, down] = lookUps(frame, layout, layout.isSmooth);
  drawPixels(context, frame, (pixels) => shadePixels(pixels, across, down, sizes, surface, palette));
}

function paintSeabed(context, frame, layout, { seabed, surface, shades, top }) {
  const palette = Uint32Array.from(shades, packed);
  const [land, unknown] = ["land", "seabed"].map((name) => packed(rgb(colour(name))));
  paintByDepth(context, frame, layout, { seabed, surface }, (depth, isLand) => {
    if (isLand) return land;
    return Number.isNaN(depth) ? unknown : palette[clamp(Math.floor((SHADES * depth) / top), 0, SHADES - 1)];
  });
}

/** Water of unknown depth is hatched too. It mostly lies along the shore, where it would look deeper than the shallows. */
function hatchShallows(context, frame, layout, picture) {
  const [shallow, unsounded] = ["shallows", "muted"].map((name) => packed(rgb(colour(name))));
  paintByDepth(context, frame, layout, picture, (depth, isLand, diagonal) => {
    if (isLand || diagonal % 7 > 1) return 0;
    if (Number.isNaN(depth)) return unsounded;
    return depth < picture.seabed.minDepth ? shallow : 0;
  });
}

/** `colourOf(depth, isLand, row + column)` gives each pixel. The seabed has a grid of its own. */
function paintByDepth(context, frame, layout, { seabed, surface }, colourOf) {
  const [across, down] = lookUps(frame, layout, false).map(({ own }) => own);
  const [bedAcross, bedDown] = lookUps(frame, seabed.layout, false, seabed.layout.xOf).map(({ own }) => own);
  drawPixels(context, frame, (pixels) => {
    for (let row = 0, pixel = 0; row < down.length; row++) {
      for (let column = 0; column < across.length; column++, pixel++) {
        const isLand = Number.isNaN(surface[down[row] + across[column]]);
        pixels[pixel] = colourOf(seabed.depth[bedDown[row] + bedAcross[column]], isLand, row + column);
      }
    }
  });
}

function lookUps(frame, layout, isSmooth, xOf = (x) => x) {
  return [
    lookUp(layout.columns, layout.columnOffsets, frame.width, (px) => xOf(frame.x(frame.left + px)), isSmooth),
    lookUp(layout.rows, layout.rowOffsets, frame.height, (py) => frame.y(frame.top + py), isSmooth),
  ];
}

function drawPixels(context, frame, fillIn) {
  const { width, height } = Object.assign(scratch, { width: frame.width, height: frame.height });
  const image = new ImageData(width, height);
  fillIn(new Uint32Array(image.data.buffer));
  scratch.getContext("2d").putImageData(image, 0, 0);
  context.drawImage(scratch, frame.left, frame.top);
}

function arrowsOn(frame, layout) {
  const [columns, rows] = [spaced(layout.columns.centres.map(frame.px)), spaced(layout.rows.centres.map(frame.py))];
  const inView =
    (low, high) =>
    ([pixel]) =>
      pixel > low - ARROW_SPACING && pixel < high + ARROW_SPACING;
  const visibleColumns = columns.filter(inView(frame.left, frame.right));
  const places = rows
    .filter(inView(frame.top, frame.bottom))
    .flatMap(([py, row]) =>
      visibleColumns.map(([px, column]) => [px, py, layout.rowOffsets[row] + layout.columnOffsets[column]]),
    );
  const gap = (kept) => (kept.length > 1 ? Math.abs(kept[1][0] - kept[0][0]) : Infinity);
  return { places, longest: Math.min(gap(columns), gap(rows), 56) };
}

function shadePixels(pixels, across, down, sizes, surface, palette) {
  const { own, next, weight } = across;
  for (let row = 0, pixel = 0; row < down.own.length; row++) {
    const ownRow = down.own[row],
      nextRow = down.next[row],
      rowWeight = down.weight[row];
    for (let column = 0; column < own.length; column++, pixel++) {
      const here = sizes[ownRow + own[column]];
      if (Number.isNaN(here)) {
        pixels[pixel] = palette[Number.isNaN(surface[ownRow + own[column]]) ? SHADES : SHADES + 1];
        continue;
      }
      const beside = sizes[ownRow + next[column]],
        over = sizes[nextRow + own[column]],
        corner = sizes[nextRow + next[column]];
      const near = mix(here, beside, weight[column]);
      const size = mix(near, mix(over, corner, weight[column]), rowWeight);
      pixels[pixel] = palette[size < SHADES ? size | 0 : SHADES - 1];
    }
  }
}

function mix(a, b, share) {
  if (Number.isNaN(b)) return a;
  return Number.isNaN(a) ? b : a + share * (b - a);
}

/** `[pixel, index]` of those pixels that are far enough apart for arrows. */
function spaced(pixels) {
  const kept = [];
  pixels.forEach((pixel, index) => {
    if (!kept.length || Math.abs(pixel - kept.at(-1)[0]) >= ARROW_SPACING) kept.push([pixel, index]);
  });
  return kept;
}

function paintPoints(context, frame, { xs, ys, xRange }, { shades }, shadeOf) {
  const zoom = (xRange[1] - xRange[0]) / (frame.xRange[1] - frame.xRange[0]);
  const radius = clamp((0.4 * zoom * Math.min(frame.width, frame.height)) / Math.sqrt(xs.length), 2, 9);
  const [dots, arrows] = [new Map(), new Map()];
  const square = (px, py, side) => Math.floor(px / side) * 10_000 + Math.floor(py / side);
  xs.forEach((x, at) => {
    const [px, py] = [frame.px(x), frame.py(ys[at])];
    if (frame.holds(px, py)) dots.set(square(px, py, radius), [px, py, at]);
  });
  context.strokeStyle = colour("earlier");
  for (const [px, py, at] of dots.values()) {
    const shade = shades[shadeOf(at)];
    if (shade) arrows.set(square(px, py, ARROW_SPACING), [px, py, at]);
    context.beginPath();
    context.arc(px, py, radius, 0, 2 * Math.PI);
    Object.assign(context, { fillStyle: shade ? `rgb(${shade})` : colour("land") }).fill();
    if (radius > 4) context.stroke();
  }
  return { places: arrows.values(), longest: xs.length < 200 ? 50 : ARROW_SPACING };
}
