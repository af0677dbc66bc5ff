// What the two forecast views share: a source, a model, and the state of the forecast on screen.

import { byId, fill, items } from "./dom.js";
import { Job } from "./job.js";
import { remedies, showOrigin } from "./origin.js";

export class ForecastView {
  source = null;
  #job;
  #open;

  /** `name` begins the ids of the view's elements. A subclass has `load(signal)`, and `reset()` for a new source. */
  constructor(name, task, models, open) {
    Object.assign(this, { name, task, section: byId(`${name}-view`), model: byId(`${task}-model`) });
    this.origin = this.section.querySelector(".origin");
    this.#job = new Job(byId(`${name}-status`));
    this.saving = new Job(byId(`${name}-saving`));
    this.#open = open;
    this.models = models.filter((model) => model.task === task).sort((a, b) => b.default - a.default);
    fill(
      this.model,
      this.models.map((model) => new Option(model.name)),
    );
    this.model.onchange = () => this.update();
  }

  show(source) {
    if (source.identity(this.task) === this.source?.identity(this.task)) return;
    const previous = this.source;
    this.source = source;
    this.#job.cancel();
    this.reset(Boolean(source.name) && source.name === previous?.name);
    showOrigin(this.origin, source, this.task, this.#open);
    this.section.dataset.state = source.has(this.task) ? "loading" : "empty";
    this.update();
  }

  update() {
    const { dataset } = this.section;
    if (dataset.state === "empty") return;
    this.saving.cancel();
    const work = async (signal) => {
      dataset.state = ["ready", "updating"].includes(dataset.state) ? "updating" : "loading";
      await this.load(signal);
      dataset.state = "ready";
    };
    return this.#job.run("Forecasting…", work, (error) => {
      dataset.state = "failed";
      return remedies(this.origin, this.source, this.task, error, this.#open);
    });
  }

  showNotes({ model, notes }) {
    const { description } = this.models.find(({ name }) => name === model.name) ?? {};
    fill(byId(`${this.name}-notes`), items([...notes, `Model ${model.name}. ${description ?? ""}`]));
  }
}
