// The wheel that the extension carries, installed in its storage. The name `hitstop` on PyPI is not ours.

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { command, inform, reasonOf } from "../messages";
import { onPath, programIn } from "./places";
import { selectedPython } from "./python";

const NEW_ENOUGH = "import ensurepip, sys; assert sys.version_info >= (3, 11), 'it is older than 3.11'";

export class OwnCopy implements vscode.Disposable {
  private readonly home: string;
  /** It holds the wheel's digest, and tells Hitstop that this environment has no game's libraries. */
  private readonly mark: string;
  private readonly wheels: string;
  private readonly registration: vscode.Disposable;
  private installing: Thenable<string> | undefined;

  constructor(
    context: vscode.ExtensionContext,
    private readonly log: vscode.OutputChannel,
  ) {
    this.home = path.join(context.globalStorageUri.fsPath, "tool");
    this.mark = path.join(this.home, "hitstop-tool");
    this.wheels = context.asAbsolutePath("wheel");
    this.registration = command("install", async () => {
      const python = await selectedPython(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath);
      inform(`Hitstop is installed as ${await this.install(python)}`);
    });
  }

  dispose(): void {
    this.registration.dispose();
  }

  /** Nothing, if it is of another version of the extension. */
  installed(): string[] {
    const isCurrent = fs.existsSync(this.mark) && fs.readFileSync(this.mark, "utf8") === this.digest();
    return isCurrent ? [programIn(this.home, "hitstop")] : [];
  }

  async install(python: string | undefined): Promise<string> {
    const options = { title: "Installing Hitstop", location: vscode.ProgressLocation.Notification };
    this.installing ??= vscode.window.withProgress({ ...options, cancellable: true }, (_, token) => {
      const cancelling = new AbortController();
      token.onCancellationRequested(() => cancelling.abort());
      return this.make(python, cancelling.signal);
    });
    try {
      return await this.installing;
    } finally {
      this.installing = undefined;
    }
  }

  private async make(preferred: string | undefined, signal: AbortSignal): Promise<string> {
    const python = await this.usablePython(preferred, signal);
    await this.run(python, ["-m", "venv", "--clear", this.home], signal);
    const pip = ["-m", "pip", "install", "--no-input", "--no-user", "--prefer-binary", this.wheel()];
    await this.run(programIn(this.home, "python"), pip, signal);
    fs.writeFileSync(this.mark, this.digest());
    return programIn(this.home, "hitstop");
  }

  private async usablePython(preferred: string | undefined, signal: AbortSignal): Promise<string> {
    const names = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
    for (const python of [...(preferred ? [preferred] : []), ...names.flatMap(onPath)]) {
      if (!(await this.fails(python, ["-c", NEW_ENOUGH], signal))) {
        return python;
      }
    }
    this.log.show(true);
    throw new Error("installing needs Python 3.11 or later with venv; select one, or put it on PATH");
  }

  private async run(python: string, args: string[], signal: AbortSignal): Promise<void> {
    if (await this.fails(python, args, signal)) {
      this.log.show(true);
      throw new Error(
        "it could not be installed, and the Output view says why. " +
          "It needs the network, and a C compiler where ENet has no wheel.",
      );
    }
  }

  private async fails(python: string, args: string[], signal: AbortSignal): Promise<boolean> {
    this.log.appendLine(`> ${python} ${args.join(" ")}`);
    const options = { signal, windowsHide: true, maxBuffer: Infinity };
    try {
      this.log.append((await promisify(execFile)(python, ["-I", ...args], options)).stdout);
      return false;
    } catch (error) {
      if (signal.aborted) {
        throw new vscode.CancellationError();
      }
      this.log.appendLine(reasonOf(error));
      return true;
    }
  }

  private wheel(): string {
    return path.join(this.wheels, ...fs.readdirSync(this.wheels));
  }

  private digest(): string {
    return createHash("sha256").update(fs.readFileSync(this.wheel())).digest("hex");
  }
}
