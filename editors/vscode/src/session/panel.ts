// The panel with the picture and the timeline: it passes the adapter's answers to the page, and back.

import * as vscode from "vscode";
import type { FromPage, ToPage, ValuePicture } from "../protocol";
import { reasonOf } from "../messages";
import type { Follower } from "./follower";
import { pageFor } from "./page";
import { ask, chosenFrame, coalesced, give } from "./requests";

const VIEW_TYPE = "hitstop.panel";

export class Panel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private isReady = false; // a page is made anew each time that it comes into view
  private shown = { session: "", moment: "", digest: "" };
  private value: ValuePicture | undefined; // until the page has it
  private wantedTick = 0;
  private readonly greeted = new WeakSet<vscode.DebugSession>();
  private readonly refresh = coalesced(() => this.send());
  private readonly seek = coalesced(() => this.goTo(this.wantedTick));
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly home: vscode.Uri,
    private readonly follower: Follower,
  ) {
    this.listener = vscode.Disposable.from(
      follower.onDidChange(() => {
        this.openAtFirstTick();
        void this.refresh();
      }),
      // It comes back with the window, which would otherwise keep an empty group for it.
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel) => Promise.resolve(this.adopt(panel)),
      }),
    );
  }

  dispose(): void {
    this.listener.dispose();
  }

  show(): void {
    if (this.panel) {
      this.panel.reveal(undefined, true);
      return;
    }
    const place = { viewColumn: vscode.ViewColumn.Two, preserveFocus: true };
    this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "Hitstop", place));
  }

  private adopt(panel: vscode.WebviewPanel): void {
    this.panel?.dispose();
    this.panel = panel;
    const localResourceRoots = ["webview", "out/webview"].map((each) => vscode.Uri.joinPath(this.home, each));
    panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots };
    panel.onDidDispose(() => ([this.panel, this.isReady] = [undefined, false]));
    panel.onDidChangeViewState(() => (this.isReady &&= panel.visible));
    panel.webview.onDidReceiveMessage((message: FromPage) => this.answering(() => this.obey(message)));
    panel.webview.html = pageFor(panel.webview, this.home);
  }

  showValue(picture: ValuePicture): void {
    this.value = picture;
    this.show();
    void this.refresh();
  }

  private openAtFirstTick(): void {
    const { current } = this.follower;
    if (current?.state.lastTick && !this.greeted.has(current.session)) {
      this.greeted.add(current.session);
      if (vscode.workspace.getConfiguration("hitstop").get("openPanel")) {
        this.show();
      }
    }
  }

  private post(message: ToPage): void {
    void this.panel?.webview.postMessage(message);
  }

  private async send(): Promise<void> {
    const { current, moment } = this.follower;
    if (!this.isReady) {
      return;
    }
    if (this.shown.session !== current?.session.id) {
      this.shown = { session: current?.session.id ?? "", moment: "", digest: "" };
      this.post({ kind: "state", state: null });
    }
    if (!current || current.state.phase === "none") {
      return;
    }
    const { session, state } = current;
    this.post({ kind: "state", state });
    if (this.value) {
      this.post({ kind: "valuePicture", picture: this.value });
      this.value = undefined;
    }
    if (!state.search) {
      await this.answering(async () =>
        this.post({ kind: "timeline", timeline: await ask(session, "timeline", {}) }),
      );
      if (state.phase === "stopped" && moment !== this.shown.moment) {
        await this.sendPicture(session, Object.assign(this.shown, { moment }));
      }
    }
  }

  private async sendPicture(session: vscode.DebugSession, shown: { digest: string }): Promise<void> {
    try {
      const picture = await ask(session, "picture", { known: shown.digest });
      shown.digest = picture.digest;
      this.post({ kind: "picture", picture });
    } catch (error) {
      await this.follower.refresh();
      if (this.follower.moment === this.shown.moment) {
        this.post({ kind: "noPicture", why: reasonOf(error) }); // or else that stop is simply over
      }
    }
  }

  private async obey(message: FromPage): Promise<void> {
    switch (message.kind) {
      case "ready":
        this.isReady = true;
        this.shown = { session: "", moment: "", digest: "" };
        return this.refresh();
      case "seek":
        this.wantedTick = message.tick;
        return this.seek();
      case "cancel":
        return ask(this.follower.session, "cancel", {});
      case "dropPlot":
        return ask(this.follower.session, "dropPlot", { expression: message.expression });
      case "command": {
        const { name, argument } = message;
        const { session } = this.follower;
        const frameId = name === "history" ? chosenFrame(session) : undefined;
        const { text } = await give(session, { name, argument, frameId });
        this.post({ kind: "answer", text: name === "pick" ? text : "", isError: false });
      }
    }
  }

  /** A drag passes over the ticks that it is too quick for, and shows the picture of each that it reaches. */
  private async goTo(tick: number): Promise<void> {
    try {
      await give(this.follower.session, { name: "goto", argument: String(tick) });
    } finally {
      await this.follower.refresh();
      await this.refresh();
      this.post({ kind: "arrived", tick });
    }
  }

  private async answering(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.post({ kind: "answer", text: reasonOf(error), isError: true });
    }
  }
}
