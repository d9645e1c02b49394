// The plots of `history`, on the timeline's scale, and the displays with their last values.

import type { Display, Plot, Reading, Timeline } from "../src/protocol";
import { drawing, give, make, part, post, shown } from "./dom.js";

type Span = [low: number, high: number] | null;

export function showReadings({ plots, displays, step, lastTick }: Timeline): void {
  part("#plots").replaceChildren(...plots.map((plot) => plotRow(plot, step, lastTick || 1)));
  part("#displays").replaceChildren(...displays.map(displayRow));
}

function plotRow(plot: Plot, step: number, width: number): HTMLElement {
  const { path, low, high } = line(plot.spans, step);
  const changes = plot.changes.map((tick) => `M${tick} 0V1`).join("");
  const bounds = path ? [make("small", "high", shown(high)), make("small", "low", shown(low))] : [];
  const when = make("span", "dim", ` at tick ${shown(plot.tick ?? 0)}`);
  const close = closer(() => post({ kind: "dropPlot", expression: plot.expression }));
  const graph = make("div", "graph", drawing(width, { line: path + changes }), ...bounds);
  return make("div", "plot", make("p", "heading", make("span", "", label(plot), when), close), graph);
}

function displayRow(display: Display, index: number): HTMLElement {
  const spans = display.numbers.map((number): Span => (number === null ? null : [number, number]));
  const graph = make("div", "graph", drawing(spans.length || 1, { line: line(spans, 1).path }));
  return make(
    "div",
    "display",
    label(display),
    graph,
    closer(() => give("undisplay", String(index + 1))),
  );
}

function label({ expression, value }: Reading): HTMLElement {
  const code = make("code", "", make("span", "name", expression), " = ", value ?? "…");
  code.title = code.textContent;
  return code;
}

/** Rows are made anew while the game runs, so a button may not last until its click. */
function closer(action: () => void): HTMLElement {
  const button = make("button", "close", "×");
  button.title = "Remove";
  button.onpointerdown = (event) => {
    event.stopPropagation();
    action();
  };
  button.onkeydown = (event) => {
    if (event.key === "Enter") {
      event.stopPropagation();
      action();
    }
  };
  return button;
}

/** Through each span's both ends, so that a spike shows. A falling line takes the high one first. */
function line(spans: Span[], step: number): { path: string; low: number; high: number } {
  const numbers = spans.flatMap((span) => span ?? []);
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  const y = (number: number) =>
    high === low ? 0.5 : 0.95 - (0.9 * (number / 2 - low / 2)) / (high / 2 - low / 2);
  const steps = spans.map((span, index) => {
    if (!span) {
      return "";
    }
    const [before, after] = [spans[index - 1] ?? span, spans[index + 1] ?? span];
    const [first, last] = before[0] + before[1] > after[0] + after[1] ? [span[1], span[0]] : span;
    return `${spans[index - 1] ? "L" : "M"}${index * step} ${y(first)}L${(index + 1) * step - 1} ${y(last)}`;
  });
  return { path: steps.join(""), low, high };
}
