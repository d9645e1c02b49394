// `${command:pickArgs}` and `${command:pickProcess}`, as debugpy's configurations use them.

import * as vscode from "vscode";
import { asText, command, given } from "../messages";
import { inquire } from "./inquiry";
import type { Locator } from "./locator";
import { selectedPython } from "./python";

export function registerPickers(locator: Locator): vscode.Disposable[] {
  let lastArguments = "";
  return [
    command("pickArgs", async () => {
      const box = { title: "The game's arguments", value: lastArguments };
      return (lastArguments = given(await vscode.window.showInputBox(box)));
    }),
    command("pickProcess", async () => {
      const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
      const program = await locator.find({ folder, python: await selectedPython(folder) });
      const { processes } = await inquire(program, "processes", {});
      if (!processes.length) {
        throw new Error("no Python of yours is running");
      }
      const items = processes.map((each) => ({ label: asText(each.command), description: String(each.pid) }));
      const options = { title: "The game to join, on Python 3.14 or later", matchOnDescription: true };
      return given(await vscode.window.showQuickPick(items, options)).description;
    }),
  ];
}
