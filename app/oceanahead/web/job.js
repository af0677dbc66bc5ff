// Work that takes time, shown beside what asked for it.

import { Problem } from "./api.js";
import { el, fill } from "./dom.js";

/** One run at a time: a new one aborts the last, so that a late answer never replaces a newer one. */
export class Job {
  #status;
  #controller = new AbortController();

  constructor(status) {
    this.#status = status;
  }

  cancel() {
    this.#controller.abort();
    fill(this.#status);
  }

  clearProblem() {
    if (this.#status.querySelector(".problem")) fill(this.#status);
  }

  /** `work` takes an AbortSignal. `failed` takes the error, and may return buttons that would put it right. */
  async run(doing, work, failed) {
    this.cancel();
    const { signal } = (this.#controller = new AbortController());
    fill(this.#status, doing && el("p", { className: "busy" }, doing));
    try {
      await work(signal);
      if (!signal.aborted) fill(this.#status);
    } catch (error) {
      if (signal.aborted) return;
      const again = error.mayPass && el("button", { onclick: () => this.run(doing, work, failed) }, "Try again");
      fill(this.#status, el("div", { className: "problem" }, el("p", {}, error.message), again, failed?.(error)));
      this.#status.scrollIntoView({ block: "nearest" }); // On a phone it may lie below the fold.
      if (!(error instanceof Problem)) throw error;
    }
  }
}
