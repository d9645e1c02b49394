// The tick in the status bar, and the context keys by which buttons come and go.

import * as vscode from "vscode";
import type { Follower } from "./follower";

export function showStatus(follower: Follower): vscode.Disposable[] {
  const item = vscode.window.createStatusBarItem("hitstop.tick", vscode.StatusBarAlignment.Left);
  item.name = "Hitstop";
  item.command = "hitstop.showPanel";
  item.tooltip = "Show the picture and timeline";
  const known = new Map<string, boolean>();

  function update(): void {
    const state = follower.current?.state;
    const keys = { isDebugging: !!state, hasPast: !!state?.hasPast, hasPresent: !!state?.hasPresent };
    for (const [name, value] of Object.entries(keys)) {
      if (known.get(name) !== value) {
        known.set(name, value);
        void vscode.commands.executeCommand("setContext", `hitstop.${name}`, value);
      }
    }
    if (state && (state.lastTick || state.isPast)) {
      item.text = `${state.isPast ? "$(history) Past, tick" : "Tick"} ${state.tick.toLocaleString("en")}`;
      item.backgroundColor = state.isPast
        ? new vscode.ThemeColor("statusBarItem.warningBackground")
        : undefined;
      item.show();
    } else {
      item.hide();
    }
  }

  return [item, follower.onDidChange(update)];
}
