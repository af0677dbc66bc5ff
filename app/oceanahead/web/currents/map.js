// The map: what part of the field shows, and the cursor on it.

import { byId } from "../dom.js";
import { clamp, cleared, colour, dot, eachFrame, Frame, readOut } from "../plot.js";
import { listen } from "./gestures.js";
import { paint } from "./paint.js";

const MARGIN = { left: 58, right: 20, top: 8, bottom: 24 };
const DEEPEST_ZOOM = 200;
const KNOTS = 3600 / 1852;

export class CurrentMap {
  element = byId("map");
  /** What is drawn on top and takes clicks: it has `draw(context, frame, layout, time)`, `pick`, `handleAt` and `offerFor`. */
  overlay = null;
  layout = null;
  frame = null;
  /** `[x, y]` where the user last clicked, tapped or moved by keyboard. It stays until they choose another. */
  pinned = null;
  #hover = null;
  #picture;
  #zoom = 1;
  #centre = [0, 0];
  #byKeyboard = false;

  constructor() {
    new ResizeObserver(() => this.#redraw()).observe(this.element);
    listen(this);
  }

  /** The zoom is kept for as long as the area is the same. */
  show(layout, picture) {
    const area = (of) => String([of?.xRange, of?.yRange]);
    if (area(layout) !== area(this.layout)) [this.#zoom, this.pinned, this.#hover] = [1, null, null];
    this.layout = layout;
    this.#picture = picture;
    this.#draw();
  }

  /** Zoom about a pixel, which stays where it is. */
  zoomBy(factor, [px, py] = this.middle) {
    const fixed = [this.frame.x(px), this.frame.y(py)];
    const before = this.#zoom;
    this.#zoom = clamp(before * factor, 1, DEEPEST_ZOOM);
    this.#centre = this.#centre.map((centre, axis) => fixed[axis] + ((centre - fixed[axis]) * before) / this.#zoom);
    this.#redraw();
  }

  panBy(right, down) {
    const { x, y } = this.frame;
    this.#centre = [this.#centre[0] + x(right) - x(0), this.#centre[1] + y(down) - y(0)];
    this.#redraw();
  }

  get middle() {
    return [this.frame.left + this.frame.width / 2, this.frame.top + this.frame.height / 2];
  }

  hoverAt(pixel) {
    this.#hover = this.pointAt(pixel);
    this.#byKeyboard &&= !pixel;
    this.redrawMarks();
  }

  pinAt(pixel, byKeyboard = false) {
    [this.pinned, this.#hover, this.#byKeyboard] = [this.pointAt(pixel), null, byKeyboard];
    this.redrawMarks();
  }

  pointAt(pixel) {
    return pixel && this.frame.holds(...pixel) ? [this.frame.x(pixel[0]), this.frame.y(pixel[1])] : null;
  }

  placeOf(point) {
    return point && this.layout.isRoutable ? { lat: point[1], lon: point[0] } : null;
  }

  #redraw() {
    this.#reframe();
    this.#drawSoon();
  }

  #drawSoon = eachFrame(() => this.#draw());
  redrawMarks = eachFrame(() => this.#drawMarks());

  /** The frame hugs the field, and fills the canvas once zoomed in. False if there is nothing to frame. */
  #reframe() {
    const room = [
      this.element.clientWidth - MARGIN.left - MARGIN.right,
      this.element.clientHeight - MARGIN.top - MARGIN.bottom,
    ];
    if (!this.layout || Math.min(...room) < 1) return false;
    const { xRange, yRange, aspect } = this.layout;
    const spans = [xRange[1] - xRange[0], yRange[1] - yRange[0]];
    const fits = room.map((pixels, axis) => pixels / spans[axis]);
    const perUnit = aspect ? [aspect, 1].map((share) => share * Math.min(fits[0] / aspect, fits[1])) : fits;
    const [width, height] = room.map((pixels, axis) =>
      Math.ceil(Math.min(pixels, spans[axis] * perUnit[axis] * this.#zoom)),
    );
    const shown = [xRange, yRange].map(([low, high], axis) => {
      const half = Math.min(spans[axis], room[axis] / perUnit[axis] / this.#zoom) / 2;
      this.#centre[axis] = clamp(this.#centre[axis], low + half, high - half);
      return [this.#centre[axis] - half, this.#centre[axis] + half];
    });
    const [left, top] = [MARGIN.left + ((room[0] - width) >> 1), MARGIN.top + ((room[1] - height) >> 1)];
    this.frame = new Frame({ left, top, width, height }, ...shown);
    this.element.classList.toggle("zoomed", this.#zoom > 1);
    return true;
  }

  #draw() {
    if (!this.#reframe()) return;
    const context = cleared(byId("map-field"));
    paint(context, this.frame, this.layout, this.#picture);
    this.frame.drawAxes(context, this.layout.xAxis, this.layout.yAxis, this.layout.isSection ? "#0000" : "#17262f18");
    this.#drawMarks();
  }

  #drawMarks() {
    const { frame, layout, pinned } = this;
    const cursor = this.#hover ?? pinned;
    if (!frame) return;
    const context = cleared(byId("map-marks"));
    const found = cursor && layout.find(...cursor, frame);
    const outline = ([west, south, east, north], strokeStyle) => {
      Object.assign(context, { strokeStyle, lineWidth: 2 });
      context.strokeRect(
        frame.px(west),
        frame.py(north),
        frame.px(east) - frame.px(west),
        frame.py(south) - frame.py(north),
      );
    };
    frame.clipped(context, () => {
      const { step, time } = this.#picture;
      if (layout.isSection) outline([step - 0.5, layout.yRange[0], step + 0.5, layout.yRange[1]], colour("route"));
      if (found?.box) outline(found.box, colour("ink"));
      if (found?.point) dot(context, [frame.px(found.point[0]), frame.py(found.point[1])], 11, "#0000", colour("ink"));
      if (layout.isRoutable) this.overlay.draw(context, frame, layout, time);
      if (pinned) dot(context, [frame.px(pinned[0]), frame.py(pinned[1])], 4, colour("ink"));
    });
    this.overlay.offerFor(this.placeOf(pinned));
    const hint = layout.isSection
      ? "Time runs across. Arrows point as on a map, with north up."
      : "Point at the map or tap it to read values. Arrow keys work too.";
    readOut(
      byId("readout"),
      found && `${found.name} · ${this.#valuesAt(found.offset, cursor)}`,
      hint,
      this.#byKeyboard,
    );
  }

  #valuesAt(at, point) {
    const { u, v, u_std, v_std, surface, seabed } = this.#picture;
    if (Number.isNaN(u[at])) return Number.isNaN(surface[at]) ? "land or no data" : "below the seabed";
    const speed = Math.hypot(u[at], v[at]);
    const bearing = String((Math.round((Math.atan2(u[at], v[at]) * 180) / Math.PI) + 360) % 360).padStart(3, "0");
    const part = (name, values, std) =>
      `${name} ${values[at].toFixed(2).replace("-0.00", "0.00")}${std ? ` ± ${std[at].toFixed(2)}` : ""}`;
    const flow = `${speed.toFixed(2)} m/s (${(KNOTS * speed).toFixed(1)} kn) towards ${bearing}°`;
    const components = `${part("east", u, u_std)}, ${part("north", v, v_std)}`;
    return [seabed?.inWords(...point), flow, components].filter(Boolean).join(" · ");
  }
}
