// Finds a `hitstop` that works, or else says why there is none and offers the cure.

import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { choose, given, reasonOf } from "../messages";
import { inquire, Refusal } from "./inquiry";
import type { OwnCopy } from "./ownCopy";
import { installedPrograms, onPath, type Project } from "./places";
import { pathSetting } from "./python";

const LEAST_VERSION = 1;
const INSTALL = "Install";
const LOCATE = "Locate...";
const SETTINGS = "Open Settings";
const ABOUT_INSTALL =
  "Install puts the copy that comes with this extension into the extension's own folder, " +
  "and has pip download its libraries. Your game's environment is not changed.";

export class Locator {
  /** The time of each program's file when it last worked. Asking costs a start of Python. */
  private readonly working = new Map<string, number>();

  constructor(
    private readonly ownCopy: OwnCopy,
    private readonly log: vscode.OutputChannel,
  ) {}

  async find(project: Project): Promise<string> {
    const setting = pathSetting("hitstop.path", project.folder);
    if (setting) {
      return this.named(path.isAbsolute(setting) ? setting : (onPath(setting)[0] ?? setting));
    }
    const problems = [];
    for (const program of [...installedPrograms(project), ...this.ownCopy.installed()]) {
      const problem = await this.problemOf(program);
      this.log.appendLine(problem || `Using ${program}`);
      if (!problem) {
        return program;
      }
      problems.push(problem);
    }
    const where = "It is not in the game's environment, on PATH, or where pipx and uv put it.";
    const detail = `${problems.join("\n") || where}\n\n${ABOUT_INSTALL}`;
    const title = problems.length ? "No Hitstop that works was found." : "Hitstop was not found.";
    if ((await choose(title, detail, INSTALL, LOCATE)) === INSTALL) {
      return this.ownCopy.install(project.python);
    }
    const [file] = given(await vscode.window.showOpenDialog({ title: "Choose the hitstop program" }));
    const program = await this.named(given(file).fsPath);
    await vscode.workspace.getConfiguration("hitstop").update("path", program, true);
    return program;
  }

  /** No other takes the place of one that the user has named. */
  private async named(program: string): Promise<string> {
    const problem = await this.problemOf(program);
    if (problem) {
      await choose("The setting hitstop.path needs a Hitstop that works.", problem, SETTINGS);
      await vscode.commands.executeCommand("workbench.action.openSettings", "hitstop.path");
      throw new vscode.CancellationError();
    }
    return program;
  }

  private async problemOf(program: string): Promise<string> {
    if (!fs.existsSync(program)) {
      return `There is no file ${program}.`;
    }
    const tooOld = `${program} is older than this extension.`;
    try {
      const time = fs.statSync(program).mtimeMs;
      if (
        this.working.get(program) !== time &&
        (await inquire(program, "about", {})).version < LEAST_VERSION
      ) {
        return tooOld;
      }
      this.working.set(program, time);
      return "";
    } catch (error) {
      return error instanceof Refusal ? tooOld : `${program} does not start: ${reasonOf(error)}`;
    }
  }
}
