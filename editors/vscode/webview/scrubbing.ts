// The timeline's cursor. A drag takes the game along; the keys move the cursor alone, until Enter.

import type { State } from "../src/protocol";
import { part, post, shown } from "./dom.js";

const KEYS: Record<string, number | undefined> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageUp: -30,
  PageDown: 30,
  Home: -Infinity,
  End: Infinity,
};

const timeline = part("#timeline");
let state: State | null = null;
let aim: number | undefined; // where the user has put the cursor, until the game is there
let isOnlyAimed = false; // by the keys, with no Enter yet
let pressedAt: number | undefined; // while the button is down

export function showCursor(now: State | null): void {
  state = now;
  if (!now) {
    aim = pressedAt = undefined;
  }
  draw();
}

export function seek(tick: number): void {
  [aim, isOnlyAimed] = [within(tick), false];
  post({ kind: "seek", tick: aim });
  draw();
}

export function arrive(tick: number): void {
  if (tick === aim) {
    aim = undefined;
    draw();
  }
}

function within(tick: number): number {
  return Math.min(Math.max(Math.round(tick), 0), state?.lastTick ?? 0);
}

function draw(): void {
  const [tick, last] = [aim ?? state?.tick ?? 0, state?.lastTick ?? 0];
  timeline.style.setProperty("--share", String(Math.min(tick / (last || 1), 1)));
  part("#cursor span").textContent = shown(tick);
  Object.assign(timeline, { ariaValueNow: tick, ariaValueMax: last, ariaBusy: aim !== undefined });
}

function tickAt(x: number): number {
  const { left, width } = timeline.getBoundingClientRect();
  return within(((x - left) / width) * (state?.lastTick ?? 0));
}

timeline.onpointerdown = ({ button, clientX, pointerId, target }) => {
  if (button === 0) {
    const marked = target instanceof HTMLElement ? target.dataset.tick : undefined;
    timeline.setPointerCapture(pointerId);
    pressedAt = clientX;
    seek(marked ? Number(marked) : tickAt(clientX));
  }
};

timeline.onpointermove = ({ clientX }) => {
  // A hand that shakes in a click must not lose the mark's very tick.
  if (pressedAt !== undefined && Math.abs(clientX - pressedAt) > 2) {
    pressedAt = -Infinity;
    if (tickAt(clientX) !== (aim ?? state?.tick)) {
      seek(tickAt(clientX));
    }
  }
};

timeline.onlostpointercapture = () => (pressedAt = undefined);

timeline.onkeydown = (event) => {
  const ticks = KEYS[event.key];
  if (ticks) {
    event.preventDefault();
    [aim, isOnlyAimed] = [within((aim ?? state?.tick ?? 0) + ticks), true];
  } else if (event.key === "Enter" && aim !== undefined) {
    seek(aim);
  } else if (event.key === "Escape") {
    aim = undefined;
  }
  draw();
};

timeline.onblur = () => {
  if (isOnlyAimed) {
    aim = undefined;
    draw();
  }
};
