// Files arrive by the picker, or by dropping them or their folders anywhere on the page.

import { byId } from "./dom.js";

export const pickFiles = () => byId("picker").click();

/** `add` is given a list of files, or a promise of one. */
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
    const dropped = [...event.dataTransfer.items].filter(({ kind }) => kind === "file").map(filesOf);
    add(Promise.all(dropped).then((files) => files.flat(Infinity)));
  };
}

function filesOf(item) {
  const entry = item.webkitGetAsEntry();
  return entry?.isDirectory ? filesUnder(entry) : item.getAsFile();
}

/** In nested lists, without the hidden files that a desktop leaves in folders. */
async function filesUnder(entry) {
  if (entry.isFile) return new Promise((resolve, reject) => entry.file(resolve, reject));
  const reader = entry.createReader();
  const nextBatch = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  const entries = [];
  for (let batch = await nextBatch(); batch.length; batch = await nextBatch()) entries.push(...batch);
  const shown = entries.filter(({ name }) => !name.startsWith(".")).sort((a, b) => a.name.localeCompare(b.name));
  return Promise.all(shown.map(filesUnder));
}
