// The game's picture at a stop, and a value's in a corner above it.

import type { Picture, State, StopPicture, ValuePicture } from "../src/protocol";
import { find, give, part, shown } from "./dom.js";

const MOST_PIXEL_ART = 400; // pixels across. Such a picture is enlarged, and would blur.
const image = find("#picture", HTMLImageElement);
const valueImage = find("#value img", HTMLImageElement);
let current: StopPicture | undefined;
let state: State | null = null;
let whyNone = "";

export function showPictureState(now: State | null): void {
  state = now;
  if (!now) {
    [current, whyNone] = [undefined, ""];
    part("#value").hidden = true;
  }
  update();
}

export function showPicture(picture: StopPicture): void {
  [current, whyNone] = [picture, ""];
  load(image, picture);
  update();
}

export function showNoPicture(why: string): void {
  [current, whyNone] = [undefined, why];
  update();
}

export function showValuePicture(picture: ValuePicture): void {
  load(valueImage, picture);
  part("#value code").textContent = picture.name;
  part("#value small").textContent = `${picture.value} at tick ${shown(picture.tick)}`;
  part("#value").hidden = false;
}

function load(into: HTMLImageElement, { png }: Picture): void {
  if (png) {
    into.src = `data:image/png;base64,${png}`;
  }
}

function isOfThisStop(): boolean {
  return state?.phase === "stopped" && state.tick === current?.tick;
}

function update(): void {
  image.hidden = !current;
  image.classList.toggle("stale", !isOfThisStop());
  image.classList.toggle("small", !!current && current.width <= MOST_PIXEL_ART);
  image.dataset.tick = String(current?.tick);
  part("#caption").textContent = caption();
}

function caption(): string {
  if (state?.phase !== "stopped") {
    const advice = "Pause, or drag the timeline, to see the game's picture.";
    return current ? `The picture is of tick ${shown(current.tick)}.` : advice;
  }
  return current?.isUnfinished ? "As drawn so far" : whyNone;
}

image.onclick = ({ offsetX, offsetY }) => {
  if (current && isOfThisStop()) {
    const { width, height } = current; // it is fitted into its box, and centred
    const scale = Math.min(image.clientWidth / width, image.clientHeight / height);
    const x = Math.floor((offsetX - image.clientWidth / 2) / scale + width / 2);
    const y = Math.floor((offsetY - image.clientHeight / 2) / scale + height / 2);
    if (x >= 0 && x < width && y >= 0 && y < height) {
      give("pick", `${x * current.thinning} ${y * current.thinning}`);
    }
  }
};
part("#value .close").onclick = () => (part("#value").hidden = true);
