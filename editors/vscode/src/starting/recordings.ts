// Opening a .hitstop file starts its replay.

import * as path from "node:path";
import * as vscode from "vscode";
import { choose, reporting } from "../messages";
import { inquire } from "./inquiry";

export function registerRecordings(): vscode.Disposable {
  void reporting(reopenEarlyRecording);
  return vscode.window.registerCustomEditorProvider("hitstop.recording", {
    openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
    resolveCustomEditor({ uri }, { webview }) {
      webview.html = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'"><p>Starting the replay...`;
      void reporting(() => replay(uri).finally(() => closeTabsOf(uri)));
    },
  });
}

/** Until VS Code has found its extensions, or the folder is trusted, it opens a recording as text. */
async function reopenEarlyRecording(): Promise<void> {
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  if (tab?.input instanceof vscode.TabInputText && tab.input.uri.path.endsWith(".hitstop")) {
    const file = tab.input.uri;
    await vscode.window.tabGroups.close(tab);
    await replay(file);
  }
}

/** Or the replay would start again with the window. */
async function closeTabsOf(file: vscode.Uri): Promise<void> {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  const own = tabs.filter(
    ({ input }) => input instanceof vscode.TabInputCustom && input.uri.toString() === file.toString(),
  );
  await vscode.window.tabGroups.close(own, true);
}

async function replay(file: vscode.Uri): Promise<void> {
  if (file.scheme !== "file") {
    throw new Error("only a recording on the disk can be replayed");
  }
  const name = path.basename(file.fsPath);
  const configuration = {
    name,
    type: "hitstop",
    request: "launch",
    recording: file.fsPath,
    stopOnEntry: true,
  };
  await vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(file), configuration);
}

/** False for the user's own, which the adapter checks again as it plays it. */
export async function askForTrust(program: string, file: string): Promise<boolean> {
  if ((await inquire(program, "recording", { path: file })).isOwn) {
    return false;
  }
  await choose(
    `Do you trust whoever made ${path.basename(file)}?`,
    "It was not made by you on this machine, or has been changed. A recording holds code, and a replay runs it.",
    "Trust and Replay",
  );
  return true;
}
