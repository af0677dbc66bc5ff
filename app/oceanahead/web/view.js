// What the two forecast views share: a source, a model, and the state of the forecast on screen.

import { byId, fill } from "./dom.js";
import { Job } from "./job.js";
import { noteItems } from "./messages.js";
import { remedies, showOrigin } from "./origin.js";

/**
 * A subclass has `load(signal)`, `reset()` for new data, `settings`, which it gets and sets, and
 * `extrasChanged()` for a change in the dropped files of the kinds in its `extras`, which apply to any source.
 * Each source keeps its own settings, so that one sea's stations or seabed never carry over to another.
 */
export class ForecastView {
  source = null;
  files = null;
  /** Resolves once the screen shows what the controls ask for, or why it cannot. */
  settled = Promise.resolve();
  #job;
  #settingsOf = new Map();

  /** `name` begins the ids of the view's elements. */
  constructor(name, task, models, page) {
    Object.assign(this, { name, task, page, section: byId(`${name}-view`), model: byId(`${task}-model`) });
    this.origin = this.section.querySelector(".origin");
    this.#job = new Job(byId(`${name}-status`));
    this.models = models.filter((model) => model.task === task);
    fill(
      this.model,
      new Option("Automatic", ""),
      this.models.map((model) => new Option(model.name)),
    );
    this.model.onchange = () => this.update();
  }

  show(source, files) {
    const [previous, extras] = [this.source, this.files?.identity(...this.extras)];
    Object.assign(this, { source, files });
    if (source.identity(this.task) !== previous?.identity(this.task)) this.#startAnew(source, previous);
    else if (files.identity(...this.extras) !== extras) this.extrasChanged();
  }

  #startAnew(source, previous) {
    this.reset();
    if (source.name !== previous?.name) {
      if (previous) this.#settingsOf.set(previous.name, this.settings);
      this.settings = this.#settingsOf.get(source.name);
    }
    this.section.dataset.state = "loading";
    showOrigin(this.origin, source, this.task, this.page);
    this.update();
  }

  get hasData() {
    return this.source.has(this.task);
  }

  update() {
    const { dataset } = this.section;
    this.#job.cancel();
    if (!this.hasData) dataset.state = "empty";
    else this.settled = this.#job.run("Forecasting…", (signal) => this.#load(signal), this.#failed);
  }

  async #load(signal) {
    const { dataset } = this.section;
    dataset.state = ["ready", "updating"].includes(dataset.state) ? "updating" : "loading";
    await this.load(signal);
    dataset.state = "ready";
  }

  #failed = (error) => {
    this.section.dataset.state = "failed";
    return remedies(this.origin, this.source, this.task, error, this.page);
  };

  showNotes({ model, notes }) {
    const { description } = this.models.find(({ name }) => name === model.name) ?? {};
    fill(byId(`${this.name}-notes`), noteItems([...notes, `Model ${model.name}. ${description ?? ""}`]));
  }
}
