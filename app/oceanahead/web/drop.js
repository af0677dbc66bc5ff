// Files arrive by the picker, or by dropping anywhere on the page.

import { byId } from "./dom.js";

export const pickFiles = () => byId("picker").click();

export function onFiles(add) {
  for (const button of document.querySelectorAll("[data-open]")) button.onclick = pickFiles;
  byId("picker").onchange = ({ target }) => {
    if (target.files.length) add([...target.files]);
    target.value = ""; // Or choosing the same file again, after an edit, would do nothing.
  };

  const zone = byId("drop-zone");
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  window.ondragenter = window.ondragover = (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    zone.hidden = false;
  };
  zone.ondragleave = (event) => {
    zone.hidden = !zone.contains(event.relatedTarget);
  };
  window.ondrop = (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    zone.hidden = true;
    add([...event.dataTransfer.files]);
  };
}
