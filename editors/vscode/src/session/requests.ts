import * as vscode from "vscode";
import type { Command, Requests } from "../protocol";

export async function ask<Name extends keyof Requests>(
  session: vscode.DebugSession,
  name: Name,
  args: Requests[Name][0],
): Promise<Requests[Name][1]> {
  return (await session.customRequest(`hitstop/${name}`, args)) as Requests[Name][1];
}

/** Gives a command of Hitstop's prompt. Those that read today's code first have it saved, as F5 does. */
export async function give(session: vscode.DebugSession, command: Command): Promise<{ text: string }> {
  if (command.name === "retry" || command.name === "reload") {
    await vscode.workspace.saveAll(false);
  }
  return ask(session, "command", command);
}

/** Of the frame whose variables are shown. */
export function chosenFrame(session: vscode.DebugSession): number | undefined {
  const item = vscode.debug.activeStackItem;
  return item instanceof vscode.DebugStackFrame && item.session.id === session.id ? item.frameId : undefined;
}

/** The job never runs twice at once. Each call returns after a run that began no earlier than the call. */
export function coalesced(job: () => Promise<void>): () => Promise<void> {
  let running = Promise.resolve();
  let waiting: Promise<void> | undefined;
  const begin = () => {
    waiting = undefined;
    return (running = job());
  };
  return () => (waiting ??= running.then(begin, begin));
}
