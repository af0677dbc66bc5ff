// Canvases with axes, for the map and the charts.

const style = getComputedStyle(document.documentElement);

export const colour = (name) => style.getPropertyValue(`--${name}`).trim();
const font = (weight = 400) => `${weight} 12px ${style.fontFamily}`;
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** A cleared context that draws in CSS pixels, sharp on any screen. */
export function cleared(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(context, { font: font(), lineJoin: "round", lineCap: "round" });
}

/** Draw at most once a frame, however often it is asked for. */
export function eachFrame(draw) {
  let isPending = false;
  return () => {
    if (isPending) return;
    isPending = true;
    requestAnimationFrame(() => {
      isPending = false;
      draw();
    });
  };
}

/** The round step that cuts `span` into `most` parts or fewer. */
export function roundStep(span, most) {
  const least = span / Math.max(most, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least * (1 - 1e-9));
}

export function ticks([from, to], most, leastStep = 0) {
  const [low, high] = from < to ? [from, to] : [to, from];
  const step = Math.max(roundStep(high - low, most), leastStep);
  const first = Math.ceil(low / step - 1e-9);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, n) =>
    Number(((first + n) * step).toPrecision(12)),
  );
}

/** A rectangle of a canvas that shows `xRange` from left to right, and `yRange` from bottom to top. */
export class Frame {
  constructor({ left, top, width, height }, xRange, yRange) {
    Object.assign(this, { left, top, width, height, right: left + width, bottom: top + height, xRange, yRange });
  }

  px = (x) => this.left + (this.width * (x - this.xRange[0])) / (this.xRange[1] - this.xRange[0]);
  py = (y) => this.bottom - (this.height * (y - this.yRange[0])) / (this.yRange[1] - this.yRange[0]);
  x = (px) => this.xRange[0] + ((px - this.left) / this.width) * (this.xRange[1] - this.xRange[0]);
  y = (py) => this.yRange[0] + ((this.bottom - py) / this.height) * (this.yRange[1] - this.yRange[0]);
  holds = (px, py) => px >= this.left && px <= this.right && py >= this.top && py <= this.bottom;

  /** Each axis is `{ name(value), leastStep }`. `grid` is the colour of the lines across the frame. */
  drawAxes(context, xAxis, yAxis, grid) {
    context.fillStyle = colour("muted");
    Object.assign(context, { textAlign: "center", textBaseline: "top" });
    for (const x of ticks(this.xRange, this.width / 60, xAxis.leastStep)) {
      context.fillText(xAxis.name(x), this.px(x), this.bottom + 7);
      segment(context, [this.px(x), this.top], [this.px(x), this.bottom + 4], grid, 1);
    }
    Object.assign(context, { textAlign: "right", textBaseline: "middle" });
    for (const y of ticks(this.yRange, this.height / 36, yAxis.leastStep)) {
      context.fillText(yAxis.name(y), this.left - 7, this.py(y));
      segment(context, [this.left - 4, this.py(y)], [this.right, this.py(y)], grid, 1);
    }
    context.strokeStyle = colour("earlier");
    context.strokeRect(this.left - 0.5, this.top - 0.5, this.width + 1, this.height + 1);
  }

  drawTitle(context, title) {
    Object.assign(context, { fillStyle: colour("ink"), textAlign: "left", textBaseline: "bottom" });
    context.fillText(title, this.left, this.top - 6);
  }

  clipped(context, draw) {
    context.save();
    context.beginPath();
    context.rect(this.left, this.top, this.width, this.height);
    context.clip();
    draw();
    context.restore();
  }
}

/** A path through pixels. A null lifts the pen. */
export function trace(context, pixels) {
  context.beginPath();
  for (const [n, pixel] of pixels.entries()) if (pixel) context[pixels[n - 1] ? "lineTo" : "moveTo"](...pixel);
}

export function stroke(context, pixels, strokeStyle, lineWidth, dashes = []) {
  trace(context, pixels);
  Object.assign(context, { strokeStyle, lineWidth }).setLineDash(dashes);
  context.stroke();
  context.setLineDash([]);
}

export const segment = (context, from, to, ...pen) => stroke(context, [from, to], ...pen);

export function dot(context, [px, py], radius, fillStyle, strokeStyle = "#fff") {
  context.beginPath();
  context.arc(px, py, radius, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle, strokeStyle, lineWidth: 2 }).fill();
  context.stroke();
}

/** Text with a white edge, legible on anything. */
export function label(context, text, px, py, textAlign = "left") {
  Object.assign(context, { font: font(600), textAlign, textBaseline: "middle", strokeStyle: "#fff", lineWidth: 3.5 });
  context.strokeText(text, px, py);
  context.fillStyle = colour("ink");
  context.fillText(text, px, py);
  context.font = font();
}

/** Show values, or with none a hint. A screen reader says them only if the keyboard asked for them. */
export function readOut(output, text, hint, byKeyboard) {
  output.ariaLive = byKeyboard ? "polite" : "off";
  output.classList.toggle("reading-out", Boolean(text));
  output.textContent = text || hint;
}
