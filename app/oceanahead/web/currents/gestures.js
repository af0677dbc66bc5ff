// The pointer and the keyboard on the map.

import { byId } from "../dom.js";
import { clamp } from "../plot.js";

const CLICK_SLACK = 5;
const ZOOM_STEP = 1.6;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_KEYS = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP, 0: 0 };

export function listen(map) {
  const { element } = map;
  const pixelOf = (event) => {
    const { left, top } = element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const placeAt = (pixel) => map.placeOf(map.pointAt(pixel));
  const handleAt = (pixel) => map.layout.isRoutable && map.overlay.handleAt(pixel, map.frame, map.layout);
  let press = null;

  element.onpointerdown = (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    press = { pixel: pixelOf(event), handle: handleAt(pixelOf(event)), isDrag: false };
    element.setPointerCapture(event.pointerId);
  };
  element.onpointermove = (event) => {
    if (!event.isPrimary) return;
    const pixel = pixelOf(event);
    const moved = press && [press.pixel[0] - pixel[0], press.pixel[1] - pixel[1]];
    if (press && (press.isDrag ||= Math.hypot(...moved) > CLICK_SLACK)) {
      press.pixel = pixel;
      if (!press.handle) map.panBy(...moved);
    }
    map.hoverAt(pixel);
    if (press?.isDrag && press.handle && placeAt(pixel)) map.overlay.move(press.handle, placeAt(pixel));
    element.style.cursor = press?.isDrag || handleAt(pixel) ? "move" : "";
  };
  element.onpointerup = element.onpointercancel = (event) => {
    const pixel = pixelOf(event);
    if (press?.isDrag && press.handle) map.overlay.planIfComplete();
    else if (press && !press.isDrag && event.type === "pointerup") {
      map.pinAt(pixel);
      // A finger cannot hover, so a tap only reads; a button under the map then uses the place.
      const picks = event.pointerType === "mouse" || map.overlay.isDrawing;
      if (picks && !press.handle && placeAt(pixel)) map.overlay.pick(placeAt(pixel));
    }
    press = null;
  };
  element.onpointerleave = () => map.hoverAt(null);
  // Or the browser would take a downward drag of a handle for scrolling.
  element.addEventListener("touchstart", (event) => handleAt(pixelOf(event.touches[0])) && event.preventDefault(), {
    passive: false,
  });
  element.onwheel = (event) => {
    const pageScrolls = document.documentElement.scrollHeight > innerHeight;
    if (pageScrolls && !event.ctrlKey) return;
    event.preventDefault();
    map.zoomBy(ZOOM_STEP ** -clamp(event.deltaY / 150, -1, 1), pixelOf(event));
  };

  element.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { frame, pinned } = map;
    const pixel = pinned ? [frame.px(pinned[0]), frame.py(pinned[1])] : map.middle;
    if (event.key in ARROWS) moveCursor(map, pixel, ARROWS[event.key], event.shiftKey ? 50 : 10);
    else if (event.key in ZOOM_KEYS) map.zoomBy(ZOOM_KEYS[event.key], pixel);
    else if (event.key === "Enter" || event.key === " ") {
      map.pinAt(pixel, true);
      if (placeAt(pixel)) map.overlay.pick(placeAt(pixel));
    } else return;
    event.preventDefault();
  };

  byId("zoom-in").onclick = () => map.zoomBy(ZOOM_STEP);
  byId("zoom-out").onclick = () => map.zoomBy(1 / ZOOM_STEP);
  byId("zoom-fit").onclick = () => map.zoomBy(0);
}

/** At the frame's edge, the map moves under the cursor. */
function moveCursor(map, [px, py], [right, down], distance) {
  const { frame } = map;
  const wanted = [px + right * distance, py + down * distance];
  const inside = [clamp(wanted[0], frame.left + 2, frame.right - 2), clamp(wanted[1], frame.top + 2, frame.bottom - 2)];
  if (String(inside) !== String(wanted)) map.panBy(wanted[0] - inside[0], wanted[1] - inside[1]);
  map.pinAt(inside, true);
}
