import * as vscode from "vscode";
import { registerButtons } from "./session/buttons";
import { registerEntities } from "./session/entities";
import { Follower } from "./session/follower";
import { Panel } from "./session/panel";
import { reloadOnSave } from "./session/saving";
import { showStatus } from "./session/status";
import { registerDebugger } from "./starting/configuration";
import { Locator } from "./starting/locator";
import { OwnCopy } from "./starting/ownCopy";
import { registerPickers } from "./starting/pickers";
import { registerRecordings } from "./starting/recordings";

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Hitstop");
  const ownCopy = new OwnCopy(context, log);
  const locator = new Locator(ownCopy, log);
  const follower = new Follower();
  const panel = new Panel(context.extensionUri, follower);
  context.subscriptions.push(
    log,
    ownCopy,
    follower,
    panel,
    ...registerDebugger(locator),
    ...registerPickers(locator),
    registerRecordings(),
    ...registerButtons(follower, panel),
    ...registerEntities(follower),
    ...reloadOnSave(follower),
    ...showStatus(follower),
  );
}
