// The view of a site's track record: each model's error by step, beside persistence.

import { byId, el, fill, table } from "../dom.js";
import { Job } from "../job.js";
import { notice, simulatedBadge } from "../origin.js";
import { cleared, colour, dot, Frame, stroke } from "../plot.js";
import { Site } from "../sources.js";
import { count, duration, number, percent } from "../words.js";

const TASKS = {
  current: { title: "Currents", step: "day", steps: "Days ahead", decimals: 3 },
  ssp: { title: "Sound speed", step: "cast", steps: "Casts ahead", decimals: 2 },
};
const FEW_FORECASTS = 30;
const METHOD =
  "Each forecast was issued before the observation that scores it. Persistence is the forecast that nothing changes. " +
  "The truth is whatever was pushed to the site: agreeing with a reanalysis is easier than agreeing with the sea.";

export class ScoresView {
  section = byId("scores-view");
  #job = new Job(byId("scores-status"));
  #defaults;
  #identity = null;

  constructor(models) {
    this.#defaults = Object.fromEntries(models.filter((model) => model.default).map(({ task, name }) => [task, name]));
  }

  show(site) {
    const identity = String(Object.keys(TASKS).map((task) => site.identity(task)));
    if (identity === this.#identity) return;
    this.#identity = identity;
    this.#job.cancel();
    fill(byId("boards"));
    const origin = this.section.querySelector(".origin");
    if (!(site instanceof Site)) {
      const advice = "Choose a site above. To score a model on files, run oceanahead evaluate.";
      return fill(origin, notice(site.title ?? "Only sites keep a track record", el("p", {}, advice)));
    }
    const about = site.description.simulated
      ? "These scores say nothing of the real sea"
      : "How right the forecasts have been here";
    fill(origin, el("strong", {}, site.name), simulatedBadge(site), el("span", {}, about));
    this.#job.run("Loading the scores…", async (signal) => {
      const scores = (await site.scores(signal)).filter(({ model, rmse }) => model !== "persistence" && rmse !== null);
      const ofTask = (task) => scores.filter((row) => row.task === task);
      const boards = site.description.tasks.map((task) => board(site, task, ofTask(task), this.#defaults[task]));
      fill(byId("boards"), boards, el("p", { className: "hint" }, METHOD));
    });
  }
}

function board(site, task, scores, usualModel) {
  const title = el("h2", {}, TASKS[task].title);
  if (!scores.length) {
    const wait = "No scores yet. They begin when an observation arrives for a time that was forecast.";
    return el("div", { className: "card board" }, title, el("p", { className: "hint" }, wait));
  }
  const names = [...new Set(scores.map(({ model }) => model))];
  // A site with hourly scores is forecast by the hour, so those are the scores of its map.
  const onMap = scores.find(({ every, model }) => every === "1h" && !model.startsWith("provider"))?.model ?? usualModel;
  const model = el("select", {}, ...names.map((name) => new Option(name, name, false, name === onMap)));
  const [verdict, rows, canvas, modelKey] = [el("p"), el("div"), el("canvas"), el("span")];
  const plot = el(
    "div",
    { className: "plot", role: "img", ariaLabel: "Error by step. The table below has the figures." },
    canvas,
  );
  const key = (kind) => el("i", { className: `key ${kind}` });
  const chosen = () => scores.filter((row) => row.model === model.value);
  model.onchange = () => {
    verdict.textContent = verdictOn(chosen(), task, site.description[task].cadence_days);
    fill(modelKey, key("forecast"), model.value);
    fill(rows, tableOf(chosen(), TASKS[task]));
    drawErrors(canvas, chosen(), TASKS[task]);
  };
  model.onchange();
  new ResizeObserver(() => drawErrors(canvas, chosen(), TASKS[task])).observe(plot);
  const heading = el("div", { className: "heading" }, title, el("label", {}, "Model", model));
  const legend = el("div", { className: "legend" }, modelKey, el("span", {}, key("direct"), "Persistence"));
  return el("div", { className: "card board" }, heading, verdict, plot, legend, rows);
}

function comparison({ rmse, persistence_rmse }) {
  if (!persistence_rmse) return rmse ? "worse" : "the same";
  const change = Math.round(100 * (rmse / persistence_rmse - 1));
  return change ? `${Math.abs(change)}% ${change < 0 ? "better" : "worse"}` : "the same";
}

/** How good the forecast has been one step ahead, and how far ahead it stays better than no change. */
function verdictOn(rows, task, cadenceDays) {
  const [first] = rows;
  const ahead = (step) => `${count(step, TASKS[task].step)} ahead`;
  const change = comparison(first).replace("the same", "no better");
  const losing = rows.findIndex((row) => !comparison(row).endsWith("better"));
  const winning = losing < 0 ? rows : rows.slice(0, losing);
  return [
    `${ahead(first.step)}, ${first.model} has typically been off by ${first.rmse.toFixed(TASKS[task].decimals)} m/s,`,
    `which is ${change} than assuming that nothing changes.`,
    winning.length > 1 && `It stays better up to ${ahead(winning.at(-1).step)}.`,
    cadenceDays && `Casts are ${duration(24 * cadenceDays)} apart.`,
    first.forecasts < FEW_FORECASTS && `That rests on only ${count(first.forecasts, "forecast")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function tableOf(rows, { steps, decimals }) {
  const cells = rows.map((row) => [
    String(row.step),
    number(row.forecasts),
    row.rmse.toFixed(decimals),
    row.persistence_rmse.toFixed(decimals),
    comparison(row),
    row.coverage === null ? "–" : percent(Number(row.coverage.toFixed(2))),
  ]);
  return table([steps, "Count", "RMSE, m/s", "Persistence", "Model is", "In 90% band"], cells);
}

function drawErrors(canvas, rows, { steps }) {
  if (!canvas.clientWidth) return;
  const worst = Math.max(...rows.flatMap((row) => [row.rmse, row.persistence_rmse])) || 1;
  const box = { left: 44, top: 24, width: canvas.clientWidth - 54, height: canvas.clientHeight - 48 };
  const frame = new Frame(box, [0.5, rows.at(-1).step + 0.5], [0, 1.1 * worst]);
  const context = cleared(canvas);
  frame.drawAxes(context, { name: (n) => `+${n}`, leastStep: 1 }, { name: String }, "#17262f12");
  frame.drawTitle(context, `RMS error in m/s, by ${steps.toLowerCase()}`);
  for (const [error, shade, width, dashes] of [
    ["persistence_rmse", "ink", 1.5, [5, 5]],
    ["rmse", "accent", 2.5, []],
  ]) {
    const pixels = rows.map((row) => [frame.px(row.step), frame.py(row[error])]);
    stroke(context, pixels, colour(shade), width, dashes);
    for (const pixel of pixels) dot(context, pixel, width + 2, colour(shade));
  }
}
