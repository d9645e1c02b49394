// The interpreter that the user has selected. With none, the adapter chooses.

import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

interface PythonExtension {
  environments: {
    getActiveEnvironmentPath(resource?: vscode.Uri): { path: string };
    resolveEnvironment(which: { path: string }): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
  };
}

export async function selectedPython(folder: string | undefined): Promise<string | undefined> {
  const resource = folder ? vscode.Uri.file(folder) : undefined;
  const extension = vscode.extensions.getExtension<PythonExtension>("ms-python.python");
  if (extension) {
    const { environments } = await extension.activate();
    const active = environments.getActiveEnvironmentPath(resource);
    const found = (await environments.resolveEnvironment(active))?.executable.uri?.fsPath;
    // One that is selected and broken is passed on, so that the launch names it and no other runs instead.
    return found ?? (path.isAbsolute(active.path) ? active.path : undefined);
  }
  const setting = pathSetting("python.defaultInterpreterPath", folder);
  return setting === "python" ? undefined : setting;
}

/** VS Code fills in no variables in a setting. A bare name is left for PATH. */
export function pathSetting(name: string, folder: string | undefined): string | undefined {
  const scope = folder ? vscode.Uri.file(folder) : undefined;
  const value = vscode.workspace
    .getConfiguration(undefined, scope)
    .get<string>(name)
    ?.replaceAll("${workspaceFolder}", () => folder ?? "")
    .replace(/^(~(?=[\\/])|\$\{userHome\})/, () => os.homedir());
  return value && (path.basename(value) === value ? value : path.resolve(folder ?? "", value));
}
