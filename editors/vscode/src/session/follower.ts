// Keeps up with the state of the session that the user has chosen, if that is one of Hitstop's.

import * as vscode from "vscode";
import type { State } from "../protocol";
import { ask, coalesced } from "./requests";

export class Follower implements vscode.Disposable {
  readonly sessions = new Set<vscode.DebugSession>();
  current: { session: vscode.DebugSession; state: State } | undefined;
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  readonly refresh = coalesced(() => this.read());

  private readonly listeners = [
    vscode.debug.onDidStartDebugSession((session) => {
      if (session.type === "hitstop") {
        this.sessions.add(session);
        void this.refresh();
      }
    }),
    vscode.debug.onDidTerminateDebugSession((session) => {
      this.sessions.delete(session);
      void this.refresh();
    }),
    vscode.debug.onDidChangeActiveDebugSession(this.refresh),
    vscode.debug.onDidReceiveDebugSessionCustomEvent(({ event }) => {
      if (event === "hitstop/changed") {
        void this.refresh();
      }
    }),
  ];

  get session(): vscode.DebugSession {
    if (!this.current) {
      throw new Error("no game is being debugged; F5 starts one");
    }
    return this.current.session;
  }

  /** Changes whenever what a stop shows may have. */
  get moment(): string {
    return this.current ? `${this.current.session.id} ${this.current.state.moment}` : "";
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners, this.changes).dispose();
  }

  private async read(): Promise<void> {
    const session = vscode.debug.activeDebugSession;
    const isOurs = session && this.sessions.has(session);
    // This request fails only in a session that is ending.
    const state = isOurs && (await ask(session, "state", {}).catch(() => undefined));
    this.current = state ? { session, state } : undefined;
    this.changes.fire();
  }
}
