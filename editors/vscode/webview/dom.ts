// The only ways in which the page is built. A string always becomes a text node.

import type { FromPage, PageCommand } from "../src/protocol";

const editor = acquireVsCodeApi();

export function post(message: FromPage): void {
  editor.postMessage(message);
}

export function give(name: PageCommand, argument = ""): void {
  post({ kind: "command", name, argument });
}

export function find<T extends Element>(selector: string, kind: new () => T): T {
  const found = document.querySelector(selector);
  if (!(found instanceof kind)) {
    throw new Error(`the page has no ${selector}`);
  }
  return found;
}

export function part(selector: string): HTMLElement {
  return find(selector, HTMLElement);
}

export function make(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** Paths by their class, in a box that is `width` wide and 1 high, and is stretched to fit. */
export function drawing(width: number, paths: Record<string, string>): SVGElement {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", `0 0 ${width} 1`);
  svg.setAttribute("preserveAspectRatio", "none");
  for (const [className, steps] of Object.entries(paths)) {
    const path = svg.appendChild(document.createElementNS(namespace, "path"));
    path.setAttribute("class", className);
    path.setAttribute("d", steps);
  }
  return svg;
}

export function shown(number: number): string {
  return number.toLocaleString("en", { maximumSignificantDigits: Number.isInteger(number) ? 15 : 4 });
}
