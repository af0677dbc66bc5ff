// A group of download buttons. Each click is a job of its own, so a second does not drop the first.

import { el } from "./dom.js";
import { Job } from "./job.js";

export class Downloads {
  #jobs = new Map();

  /** `fetchFile(format, signal)` gives the File for the button whose value is `format`. */
  constructor(group, fetchFile) {
    for (const button of [...group.children].reverse()) {
      const status = el("div", { className: "status", role: "status" });
      group.after(status);
      const job = new Job(status);
      this.#jobs.set(button, job);
      button.onclick = () => {
        for (const other of this.#jobs.values()) other.clearProblem();
        job.run(`Writing the ${button.textContent}…`, async (signal) => save(await fetchFile(button.value, signal)));
      };
    }
  }

  /** For when the screen changes: a file that was asked for before would no longer be what it shows. */
  cancel() {
    for (const job of this.#jobs.values()) job.cancel();
  }
}

/** The file as `place_2027-01-03T0600Z.env`. */
export function namedFor(file, place, time) {
  const stamp = new Date(time).toISOString().slice(0, 16).replace(":", "");
  return new File([file], `${place}_${stamp}Z${/\.\w+$/.exec(file.name)?.[0] ?? ""}`);
}

function save(file) {
  // A browser adds ".txt" to the name of a text file, and a Seaglider needs plain `targets`.
  const href = URL.createObjectURL(new Blob([file], { type: "application/octet-stream" }));
  el("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
