// All that the extension says. It may quote the game, so none of it may become a link or an icon.

import * as vscode from "vscode";

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A notification makes a link of `[text](command:name)`, and a picker an icon of `$(name)`. */
export function asText(text: string): string {
  return text.replace(/(?<=[\]$])\(/g, "\u200b(");
}

export function complain(error: unknown): void {
  if (!(error instanceof vscode.CancellationError) && reasonOf(error) !== "cancelled") {
    void vscode.window.showErrorMessage(`Hitstop: ${asText(reasonOf(error))}`);
  }
}

export function inform(text: string): void {
  void vscode.window.showInformationMessage(asText(text));
}

/** A dialog shows plain text. */
export async function choose<T extends string>(title: string, detail: string, ...choices: T[]): Promise<T> {
  return given(await vscode.window.showWarningMessage(title, { modal: true, detail }, ...choices));
}

/** Ends the command quietly if the user has dismissed a question. */
export function given<T>(answer: T | undefined): T {
  if (answer === undefined) {
    throw new vscode.CancellationError();
  }
  return answer;
}

/** Gives undefined after a failure, which it reports. */
export async function reporting<T>(work: () => T | Thenable<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    complain(error);
    return undefined;
  }
}

export function command(name: string, action: (...args: never[]) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(`hitstop.${name}`, (...args: never[]) =>
    reporting(() => action(...args)),
  );
}
