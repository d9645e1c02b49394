// Makes a launch configuration whole, as debugpy's extension does, and starts the adapter for it.

import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { command, reporting } from "../messages";
import type { Locator } from "./locator";
import { pathSetting, selectedPython } from "./python";
import { askForTrust } from "./recordings";

/** The attributes that are read here. The adapter checks them all. */
interface Configuration extends vscode.DebugConfiguration {
  program?: string | string[];
  recording?: string;
  trust?: boolean;
  cwd?: string;
  envFile?: string;
  python?: string | string[];
  pythonPath?: string;
  __adapter?: string;
}

const THIS_FILE = { name: "Hitstop: this file", type: "hitstop", request: "launch", program: "${file}" };
const SELECTED = "${command:python.interpreterPath}";

export function registerDebugger(locator: Locator): vscode.Disposable[] {
  const { debug, DebugConfigurationProviderTriggerKind } = vscode;
  return [
    debug.registerDebugConfigurationProvider("hitstop", {
      resolveDebugConfiguration: (_, given) => reporting(() => begin(given)),
      resolveDebugConfigurationWithSubstitutedVariables: (folder, given) =>
        reporting(() => complete(given, folder, locator)),
    }),
    debug.registerDebugConfigurationProvider(
      "hitstop",
      { provideDebugConfigurations: () => [THIS_FILE] },
      DebugConfigurationProviderTriggerKind.Dynamic,
    ),
    debug.registerDebugAdapterDescriptorFactory("hitstop", {
      createDebugAdapterDescriptor(session) {
        const { __adapter = "hitstop" } = session.configuration as Configuration;
        return new vscode.DebugAdapterExecutable(__adapter, ["dap"]);
      },
    }),
    command("debugFile", (file?: vscode.Uri) => {
      const configuration = forFile(file ?? openGame());
      return debug.startDebugging(folderOf(configuration.program), configuration);
    }),
  ];
}

/** With no launch.json, VS Code gives a configuration with nothing in it but perhaps `noDebug`. */
function begin(given: Configuration): Configuration {
  const configuration: Configuration = given.request ? given : { ...given, ...forFile(openGame()) };
  if (configuration.python === SELECTED) {
    delete configuration.python; // the default, which needs no Python extension
  }
  return configuration;
}

function openGame(): vscode.Uri {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const editors = activeTextEditor?.viewColumn ? [activeTextEditor] : visibleTextEditors;
  const game = editors.find((each) => each.document.languageId === "python");
  if (!game) {
    throw new Error("open the game's Python file first, or name it in launch.json");
  }
  return game.document.uri;
}

function forFile(file: vscode.Uri): Configuration & { program: string } {
  if (file.scheme !== "file") {
    throw new Error("save the file first, since a game runs from the disk");
  }
  return { ...THIS_FILE, name: path.basename(file.fsPath), program: file.fsPath };
}

function folderOf(file: string): vscode.WorkspaceFolder | undefined {
  return vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file));
}

async function complete(
  given: Configuration,
  workspace: vscode.WorkspaceFolder | undefined,
  locator: Locator,
): Promise<Configuration> {
  const program = given.recording || [given.program].flat()[0];
  const file = program && path.isAbsolute(program) ? program : undefined;
  const own = workspace ?? (file ? folderOf(file) : vscode.workspace.workspaceFolders?.[0]);
  const home = own?.uri.fsPath ?? (file && path.dirname(file));
  const whole = { ...given };
  if (home) {
    whole.cwd = path.resolve(home, given.cwd ?? "");
  }
  // What lies beside a stray recording may have come with it, and would run before the question of trust.
  const folder = own || !given.recording ? home : undefined;
  whole.python ??= given.pythonPath ?? (await selectedPython(folder)); // an attach looks for Hitstop there too
  whole.envFile ??= usualEnvFile(folder);
  whole.__adapter = await locator.find({ folder, program, python: [whole.python].flat()[0] });
  if (whole.recording && !whole.trust) {
    whole.trust = await askForTrust(whole.__adapter, path.resolve(whole.cwd ?? "", whole.recording));
  }
  return whole;
}

function usualEnvFile(folder: string | undefined): string | undefined {
  const file = folder && path.resolve(folder, pathSetting("python.envFile", folder) || ".env");
  return file && fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? file : undefined;
}
