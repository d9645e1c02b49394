// The commands of the toolbar and the menus. Each is a command of Hitstop's prompt.

import * as path from "node:path";
import * as vscode from "vscode";
import type { EntityRow } from "../protocol";
import { command, given, inform } from "../messages";
import type { Follower } from "./follower";
import type { Panel } from "./panel";
import { ask, chosenFrame, give } from "./requests";

/** What a menu passes: a row of the Variables view or of the Entities view, or an editor's file. */
interface Target {
  variable?: { evaluateName?: string; variablesReference: number };
  row?: EntityRow;
}

const DOTTED_NAME = /[\p{L}_][\p{L}\p{N}_]*(\.[\p{L}_][\p{L}\p{N}_]*)*/u;

export function registerButtons(follower: Follower, panel: Panel): vscode.Disposable[] {
  const press = (name: string, argument = "") => give(follower.session, { name, argument });

  async function askAbout(name: string, target: Target | undefined): Promise<void> {
    const argument = await expressionOf(target);
    await give(follower.session, { name, argument, frameId: chosenFrame(follower.session) });
  }

  return [
    command("showPanel", () => panel.show()),
    command("tick", () => press("tick")),
    command("tickBack", () => press("tick", "-1")),
    command("present", () => press("present")),
    command("goto", async () =>
      press("goto", given(await vscode.window.showInputBox({ title: "Go to tick" }))),
    ),
    command("retry", () => press("retry")),
    command("reload", async () => inform((await press("reload")).text)),
    command("why", (target?: Target) => askAbout("why", target)),
    command("history", (target?: Target) => askAbout("history", target).then(() => panel.show())),
    command("display", (target?: Target) => askAbout("display", target).then(() => panel.show())),
    command("showPicture", async (target: Target) => {
      const variablesReference = given((target.variable ?? target.row?.children)?.variablesReference);
      panel.showValue(await ask(follower.session, "valuePicture", { variablesReference }));
    }),
    command("saveRecording", async () => {
      const { cwd = "" } = follower.session.configuration as { cwd?: string };
      const defaultUri = vscode.Uri.file(path.join(cwd, "run.hitstop"));
      const file = await vscode.window.showSaveDialog({ defaultUri, filters: { Recordings: ["hitstop"] } });
      inform((await press("record save", given(file).fsPath)).text);
    }),
  ];
}

/** From the command palette, with no target, it asks. */
async function expressionOf(target: Target | undefined): Promise<string> {
  const atCursor = expressionAtCursor();
  const known = target?.variable ? target.variable.evaluateName : target && atCursor;
  return known || given(await vscode.window.showInputBox({ title: "A Python expression", value: atCursor }));
}

/** The selection, or else the name under the cursor with what leads to it: `self.rect` in `self.rect.x`. */
function expressionAtCursor(): string {
  const editor = vscode.window.activeTextEditor;
  if (!editor) {
    return "";
  }
  const { document, selection } = editor;
  if (!selection.isEmpty) {
    return document.getText(selection);
  }
  const word = document.getWordRangeAtPosition(selection.active);
  const before = word && document.lineAt(word.end).text.slice(0, word.end.character);
  // After `a[0].` or `f().`, the rest alone would name something else.
  return (before && new RegExp(`(?<![.\\p{L}\\p{N}_])${DOTTED_NAME.source}$`, "u").exec(before)?.[0]) ?? "";
}
