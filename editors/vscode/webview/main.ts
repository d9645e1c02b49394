import type { State, ToPage } from "../src/protocol";
import { find, give, part, post, shown } from "./dom.js";
import { showFrameTimes } from "./frameTimes.js";
import { showNoPicture, showPicture, showPictureState, showValuePicture } from "./pictures.js";
import { showReadings } from "./readings.js";
import { arrive, seek, showCursor } from "./scrubbing.js";

const PHASES = {
  none: "",
  held: "Starting",
  running: "Running",
  stopped: "Stopped",
  detached: "Detached",
  ended: "Ended",
};
const button = (name: string) => find(`#${name}`, HTMLButtonElement);
const tickBox = find("#tick", HTMLInputElement);
const expressionBox = find("#expression", HTMLInputElement);
let last: State | null = null;

function showState(state: State | null): void {
  const before = last;
  last = state;
  part("#idle").hidden = !!state;
  part("main").hidden = !state;
  showPictureState(state);
  showCursor(state);
  if (!state) {
    return;
  }
  part("main").className = state.isPast ? `${state.phase} past` : state.phase;
  part("#badge").textContent = state.isPast ? "Past" : PHASES[state.phase];
  part("#last").textContent = state.isPast ? `of ${shown(state.lastTick)}` : "";
  if (document.activeElement !== tickBox || !document.hasFocus()) {
    tickBox.value = String(state.tick);
  }
  tickBox.disabled =
    button("back").disabled =
    button("retry").disabled =
    button("history").disabled =
      !state.hasPast;
  button("present").disabled = !state.hasPresent;
  part("#searching").hidden = !state.search;
  part("#search").textContent = state.search;
  part("#message").textContent = state.search ? "" : state.message;
  if (state.phase !== before?.phase || (state.phase === "stopped" && state.tick !== before.tick)) {
    showAnswer("", false);
  }
}

function showAnswer(text: string, isError: boolean): void {
  Object.assign(part("#answer"), { textContent: text, className: isError ? "error" : "" });
}

function onMessage(message: ToPage): void {
  switch (message.kind) {
    case "state":
      return showState(message.state);
    case "timeline":
      showFrameTimes(message.timeline);
      showReadings(message.timeline);
      return;
    case "picture":
      return showPicture(message.picture);
    case "noPicture":
      return showNoPicture(message.why);
    case "valuePicture":
      return showValuePicture(message.picture);
    case "answer":
      return showAnswer(message.text, message.isError);
    case "arrived":
      return arrive(message.tick);
  }
}

function giveExpression(name: "display" | "history"): void {
  if (expressionBox.value.trim()) {
    give(name, expressionBox.value);
    expressionBox.value = "";
  }
}

function onEnter(box: HTMLInputElement, action: () => void): void {
  box.addEventListener("keydown", ({ key }) => {
    if (key === "Enter") {
      action();
    }
  });
}

button("back").onclick = () => give("tick", "-1");
button("forward").onclick = () => give("tick");
button("present").onclick = () => give("present");
button("retry").onclick = () => give("retry");
button("cancel").onclick = () => post({ kind: "cancel" });
button("display").onclick = () => giveExpression("display");
button("history").onclick = () => giveExpression("history");
onEnter(expressionBox, () => giveExpression("display"));
onEnter(tickBox, () => {
  if (tickBox.value) {
    seek(tickBox.valueAsNumber);
    tickBox.blur();
  }
});
window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => onMessage(data));
post({ kind: "ready" });
