// What the map's colours stand for. Each ramp darkens steadily, so it reads the same to colour-blind eyes.

import { el, fill } from "../dom.js";
import { roundStep, ticks } from "../plot.js";

export const SHADES = 256;
const SAMPLES = 40_000;
const TOP_QUANTILE = 0.998;

export const rgb = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

function ramp(...stops) {
  const shades = Array.from({ length: SHADES }, (_, shade) => {
    const along = (shade / SHADES) * (stops.length - 1);
    const [from, to] = [0, 1].map((next) => rgb(stops[Math.floor(along) + next]));
    return from.map((channel, n) => Math.round(channel + (along % 1) * (to[n] - channel)));
  });
  return { stops, shades };
}

export const LAYERS = {
  speed: {
    title: "Speed, m/s",
    parts: ["u", "v"],
    ...ramp("#f1faf5", "#b4e2d6", "#62bcc6", "#2f8cb8", "#2757a0", "#1b2760"),
  },
  uncertainty: {
    title: "Typical error, m/s",
    parts: ["u_std", "v_std"],
    ...ramp("#fdf5f8", "#ebcfe5", "#cd9fd2", "#a16dbb", "#6f4097", "#3a1a5e"),
  },
  seabed: {
    title: "Depth of water, m",
    parts: ["depth"],
    ...ramp("#f3f8fb", "#c9dfee", "#92b9d9", "#5f8ebf", "#3b6399", "#1f3a66"),
  },
};

/** The top of a layer's scale. All times share it, so that they can be compared; a few outliers do not set it. */
export function topOf(layer, answer, layout, level) {
  const parts = layer.parts.map((part) => answer[part]);
  const stride = Math.ceil((layout.steps * layout.size) / SAMPLES) | 1;
  const sizes = [];
  for (let step = 0; step < layout.steps; step++) {
    const start = layout.start(step, level);
    for (let at = start + (step % stride); at < start + layout.size; at += stride) {
      const size = Math.hypot(...parts.map((values) => values[at]));
      if (size > 0) sizes.push(size);
    }
  }
  const high = Float32Array.from(sizes).sort()[Math.floor(TOP_QUANTILE * sizes.length)] ?? 0.1;
  const step = roundStep(high, 6);
  return { top: step * Math.ceil(high / step), step };
}

export function showColourBar(bar, layer, { top, step }) {
  const [title, colours, labels] = bar.children;
  title.textContent = layer.title;
  colours.style.background = `linear-gradient(to right, ${layer.stops})`;
  const values = ticks([0, top], 100, step);
  fill(
    labels,
    values.map((value, n) => el("span", {}, n === values.length - 1 ? `${value}+` : String(value))),
  );
}
