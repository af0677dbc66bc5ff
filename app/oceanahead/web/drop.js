// Files arrive by a picker or by dropping. Either way the user says which task they are for.

import { byId } from "./dom.js";

export const pickFiles = (task) => byId(`${task}-picker`).click();

export function onFiles(open) {
  for (const button of document.querySelectorAll("[data-open]")) {
    const task = button.dataset.open;
    button.onclick = () => pickFiles(task);
    byId(`${task}-picker`).onchange = ({ target }) => {
      if (target.files.length) open(task, [...target.files]);
      target.value = "";
    };
  }

  const zones = byId("drop-zones");
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  // The gap between the zones counts as the nearer one.
  const zoneAt = (event) => zones.children[Number(event.clientX > innerWidth / 2)];
  window.ondragenter = window.ondragover = (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    zones.hidden = false;
    for (const zone of zones.children) zone.classList.toggle("over", zone === zoneAt(event));
  };
  zones.ondragleave = (event) => {
    zones.hidden = !zones.contains(event.relatedTarget);
  };
  window.ondrop = (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    zones.hidden = true;
    open(zoneAt(event).dataset.task, [...event.dataTransfer.files]);
  };
}
