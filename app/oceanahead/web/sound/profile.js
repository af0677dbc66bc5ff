// One plot of sound speed against depth.

import { clamp, cleared, colour, dot, eachFrame, Frame, label, segment, stroke, trace } from "../plot.js";
import { metres } from "../words.js";

/** Standard deviations to each side that hold 90% of a normal error. */
export const BAND = 1.645;
const MARGIN = { left: 60, right: 16, top: 28, bottom: 24 };
const KEY_STEPS = { ArrowUp: -1, ArrowDown: 1 };

export class ProfilePlot {
  #profile = null;
  #namedFrom;
  #deepest;
  #title;
  #frame;
  #level = null;

  /** `point(level, byKeyboard)` is told which of the answer's depths the user is at. */
  constructor(element, point) {
    this.element = element;
    new ResizeObserver(() => this.#draw()).observe(element);
    element.onpointermove = element.onpointerdown = ({ offsetY }) => point(this.#levelAt(this.#frame.y(offsetY)));
    element.onpointerleave = (event) => event.pointerType === "mouse" && point(null);
    element.onkeydown = (event) => {
      if (!(event.key in KEY_STEPS)) return;
      event.preventDefault();
      const last = this.#levelAt(this.#deepest);
      point(clamp((this.#level ?? 0) + KEY_STEPS[event.key] * Math.ceil(last / 100), 0, last), true);
    };
  }

  /** It shows all from the surface to `deepest`, and names the features from `namedFrom` down. */
  show(profile, [namedFrom, deepest], title) {
    [this.#profile, this.#namedFrom, this.#deepest, this.#title] = [profile, namedFrom, deepest, title];
    this.#draw();
  }

  mark(level) {
    this.#level = level;
    this.#drawSoon();
  }

  #drawSoon = eachFrame(() => this.#draw());

  #levelAt(depth) {
    return this.#profile.answer.depth.findLastIndex((level) => level <= clamp(depth, 0, this.#deepest));
  }

  /** Of every step, so that the axis holds still under the slider. */
  #speedRange() {
    const { answer, casts } = this.#profile;
    let [low, high] = [Infinity, -Infinity];
    const include = (depth, speeds, stds) =>
      speeds.forEach((speed, level) => {
        if (speed === null || depth[level] > this.#deepest) return;
        low = Math.min(low, speed - BAND * (stds?.[level] ?? 0));
        high = Math.max(high, speed + BAND * (stds?.[level] ?? 0));
      });
    for (const [step, speeds] of answer.sound_speed.entries())
      include(answer.depth, speeds, answer.sound_speed_std?.[step]);
    for (const cast of casts) include(cast.depth, cast.sound_speed);
    const margin = Math.max(0.05 * (high - low), 0.5);
    return [low - margin, high + margin];
  }

  #draw() {
    if (!this.#profile || !this.element.clientWidth) return;
    const { answer, step, acoustics, casts } = this.#profile;
    const { left, top, right, bottom } = MARGIN;
    const box = {
      left,
      top,
      width: this.element.clientWidth - left - right,
      height: this.element.clientHeight - top - bottom,
    };
    const frame = (this.#frame = new Frame(box, this.#speedRange(), [this.#deepest, 0]));
    const context = cleared(this.element.firstElementChild);
    const pixels = (depth, speeds) =>
      speeds.flatMap((speed, n) => (speed === null ? [] : [[frame.px(speed), frame.py(depth[n])]]));
    const speeds = answer.sound_speed[step];
    const forecast = pixels(answer.depth, speeds);
    const joinDepth = answer.extended_below ?? Infinity;
    const join = answer.depth.findLastIndex((depth) => depth <= joinDepth);

    if (joinDepth < this.#deepest) {
      context.fillStyle = colour("ground");
      context.fillRect(left, frame.py(joinDepth), frame.width, frame.bottom - frame.py(joinDepth));
    }
    frame.drawAxes(context, { name: String }, { name: metres }, "#17262f12");
    frame.drawTitle(context, this.#title);
    frame.clipped(context, () => {
      if (answer.sound_speed_std) {
        const edge = (reach) =>
          pixels(
            answer.depth,
            speeds.map((speed, n) => speed + reach * answer.sound_speed_std[step][n]),
          );
        trace(context, [...edge(-BAND), ...edge(BAND).reverse()]);
        Object.assign(context, { fillStyle: colour("band") }).fill();
      }
      for (const cast of casts) {
        const isLatest = cast === casts.at(-1);
        stroke(
          context,
          pixels(cast.depth, cast.sound_speed),
          colour(isLatest ? "route" : "earlier"),
          isLatest ? 1.5 : 1,
        );
      }
      stroke(context, forecast.slice(0, join + 1), colour("accent"), 2.5);
      stroke(context, forecast.slice(join), colour("accent"), 2.5, [5, 7]);
      this.#drawDepths(context, forecast, [
        ["Sonic layer", acoustics.sonic_layer_depth],
        ["Channel axis", acoustics.channel_axis_depth],
        ["Extended below", answer.extended_below],
      ]);
      if (this.#level !== null) dot(context, forecast[this.#level], 5, colour("ink"));
    });
  }

  /** A line across at each depth, named on the side away from the profile. */
  #drawDepths(context, forecast, named) {
    const frame = this.#frame;
    let lastLabel = -Infinity;
    const here = named.filter(([, depth]) => depth !== null && depth >= this.#namedFrom && depth <= this.#deepest);
    for (const [name, depth] of here.sort((a, b) => a[1] - b[1])) {
      const py = frame.py(depth);
      segment(context, [frame.left, py], [frame.right, py], colour("muted"), 1, [2, 4]);
      const isLeft = forecast[this.#levelAt(depth)][0] > frame.left + frame.width / 2;
      lastLabel = Math.min(Math.max(py + 11, lastLabel + 15), frame.bottom - 9);
      label(
        context,
        `${name} ${metres(depth)}`,
        isLeft ? frame.left + 8 : frame.right - 8,
        lastLabel,
        isLeft ? "left" : "right",
      );
    }
  }
}
