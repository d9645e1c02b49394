// Reloads a file as the user saves it. An auto save may hold half a thought, so it does not count.

import * as vscode from "vscode";
import { reporting } from "../messages";
import type { Follower } from "./follower";
import { ask } from "./requests";

const NOTICE_MILLISECONDS = 4000;

export function reloadOnSave(follower: Follower): vscode.Disposable[] {
  const reasons = new WeakMap<vscode.TextDocument, vscode.TextDocumentSaveReason>();
  return [
    vscode.workspace.onWillSaveTextDocument(({ document, reason }) => reasons.set(document, reason)),
    vscode.workspace.onDidSaveTextDocument((document) => {
      const isWanted = vscode.workspace.getConfiguration("hitstop", document).get("reloadOnSave");
      const isByHand = reasons.get(document) === vscode.TextDocumentSaveReason.Manual;
      if (isWanted && isByHand && document.languageId === "python") {
        for (const session of follower.sessions) {
          if (!session.configuration.autoReload) {
            void reporting(() => reload(session, document.uri.fsPath));
          }
        }
      }
    }),
  ];
}

async function reload(session: vscode.DebugSession, path: string): Promise<void> {
  if ((await ask(session, "saved", { path })).isReloaded) {
    vscode.window.setStatusBarMessage("$(check) Reloaded into the game", NOTICE_MILLISECONDS);
  }
}
