// A bar for the slowest tick of each stretch of the run, and the track with its marks.

import type { Timeline } from "../src/protocol";
import { drawing, make, part, shown } from "./dom.js";

const HEADROOM = 1.5; // above the median, so that a steady game does not fill the graph
const MOST_SQUEEZE = 4; // of the median, so that one hitch does not flatten the rest
const MARKS = { error: "An error", stop: "A stop", slow: "A slow tick" };

export function showFrameTimes({ bars, step, lastTick, summary, note, marks }: Timeline): void {
  const ms = (seconds: number) => (seconds * 1000).toFixed(1);
  part("#summary").textContent = summary
    ? `lately ${summary.fps.toFixed(0)} fps, median ${ms(summary.median)} ms, worst ${ms(summary.worst)} ms`
    : note;
  const median = summary?.median ?? 0;
  const worst = Math.max(...bars.map((bar) => bar?.[0] ?? 0));
  const top = Math.max(Math.min(worst, median * MOST_SQUEEZE), median * HEADROOM, 1e-6);
  const paths = { wait: "", slow: "", work: "" };
  bars.forEach((bar, index) => {
    const upTo = (seconds: number) => `M${index * step} 1v${-Math.min(seconds / top, 1)}h${step}V1z`;
    if (bar && summary && bar[0] > summary.slow) {
      paths.slow += upTo(bar[0]);
    } else if (bar) {
      paths.wait += upTo(bar[0]);
      paths.work += upTo(bar[1]);
    }
  });
  part("#bars").hidden = !summary;
  part("#bars").replaceChildren(drawing(lastTick || 1, paths), make("small", "high", `${ms(top)} ms`));
  part("#track").replaceChildren(
    ...marks.map(({ kind, tick }) => {
      const mark = make("i", `mark ${kind}`);
      mark.title = `${MARKS[kind]}, at tick ${shown(tick)}`;
      mark.dataset.tick = String(tick);
      mark.style.left = `${(100 * tick) / (lastTick || 1)}%`;
      return mark;
    }),
  );
}
