// The adapter's own requests, which docs/editors.md describes, and what passes to and from the panel's page.

export interface State {
  phase: "none" | "held" | "running" | "stopped" | "detached" | "ended";
  tick: number;
  lastTick: number;
  isPast: boolean;
  hasPast: boolean;
  hasPresent: boolean;
  message: string;
  moment: number;
  search: string;
}

export interface Reading {
  expression: string;
  value: string | null;
  tick: number | null;
}

export interface Plot extends Reading {
  spans: ([low: number, high: number] | null)[];
  changes: number[];
}

export interface Display extends Reading {
  numbers: (number | null)[];
}

export interface Timeline {
  lastTick: number;
  step: number;
  bars: ([seconds: number, work: number] | null)[];
  summary: { fps: number; median: number; p99: number; worst: number; slow: number } | null;
  note: string;
  marks: { kind: "error" | "stop" | "slow"; tick: number }[];
  plots: Plot[];
  displays: Display[];
}

export interface Picture {
  width: number;
  height: number;
  tick: number;
  png?: string;
}

export type StopPicture = Picture & { digest: string; thinning: number; isUnfinished: boolean };
export type ValuePicture = Picture & { name: string; value: string };

export interface EntityRow {
  key: string;
  kind: "group" | "entity" | "field" | "picture";
  name: string;
  detail: string;
  children: { variablesReference?: number } | null;
}

export interface Command {
  name: string;
  argument?: string;
  frameId?: number;
}

type None = Record<string, never>;

/** The arguments and the answer of each, by its name after `hitstop/`. */
export interface Requests {
  about: [None, { version: number }];
  recording: [{ path: string }, { isOwn: boolean }];
  processes: [None, { processes: { pid: number; command: string }[] }];
  state: [None, State];
  timeline: [None, Timeline];
  dropPlot: [{ expression: string }, undefined];
  picture: [{ known: string }, StopPicture];
  valuePicture: [{ variablesReference: number }, ValuePicture];
  entities: [object, { rows: EntityRow[]; note: string }];
  command: [Command, { text: string }];
  cancel: [None, undefined];
  saved: [{ path: string }, { isReloaded: boolean }];
}

export type ToPage =
  | { kind: "state"; state: State | null }
  | { kind: "timeline"; timeline: Timeline }
  | { kind: "picture"; picture: StopPicture }
  | { kind: "noPicture"; why: string }
  | { kind: "valuePicture"; picture: ValuePicture }
  | { kind: "answer"; text: string; isError: boolean }
  | { kind: "arrived"; tick: number };

export type PageCommand = "tick" | "present" | "retry" | "pick" | "display" | "undisplay" | "history";

export type FromPage =
  | { kind: "ready" | "cancel" }
  | { kind: "seek"; tick: number }
  | { kind: "dropPlot"; expression: string }
  | { kind: "command"; name: PageCommand; argument: string };
