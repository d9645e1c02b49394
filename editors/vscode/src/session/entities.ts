// The Entities view. A tree item shows its label, description and tooltip as plain text.

import * as vscode from "vscode";
import type { EntityRow } from "../protocol";
import { reasonOf } from "../messages";
import type { Follower } from "./follower";
import { ask } from "./requests";

interface Node {
  id: string;
  row: EntityRow;
}

const PACE_MILLISECONDS = 1000; // while the game runs
const ICONS = { group: "layers", entity: "symbol-object", field: "symbol-field", picture: "file-media" };

export function registerEntities(follower: Follower): vscode.Disposable[] {
  const changes = new vscode.EventEmitter<undefined>();
  const view: vscode.TreeView<Node> = vscode.window.createTreeView("hitstop.entities", {
    treeDataProvider: { onDidChangeTreeData: changes.event, getTreeItem, getChildren },
  });
  let shown = { moment: "", at: 0 };

  async function getChildren(parent?: Node): Promise<Node[]> {
    const { rows, note } = await read(parent?.row.children ?? {});
    if (!parent) {
      view.message = note;
    }
    const seen = new Map<string, number>(); // two keys of a dict may look alike
    return rows.map((row) => {
      seen.set(row.key, (seen.get(row.key) ?? 0) + 1);
      return { id: JSON.stringify([row.key, seen.get(row.key)]) + (parent?.id ?? ""), row };
    });
  }

  async function read(args: object): Promise<{ rows: EntityRow[]; note: string }> {
    try {
      return await ask(follower.session, "entities", args);
    } catch (error) {
      return { rows: [], note: reasonOf(error) };
    }
  }

  function update(): void {
    const state = follower.current?.state;
    const isDue = state?.phase === "running" && Date.now() - shown.at > PACE_MILLISECONDS;
    if (state && !state.search && (isDue || follower.moment !== shown.moment)) {
      shown = { moment: follower.moment, at: Date.now() };
      changes.fire(undefined); // a view that is hidden asks for nothing
    }
  }

  return [view, changes, follower.onDidChange(update)];
}

function getTreeItem({ id, row }: Node): vscode.TreeItem {
  const { Collapsed, None } = vscode.TreeItemCollapsibleState;
  return {
    id,
    label: row.name,
    description: row.detail,
    tooltip: `${row.name} ${row.detail}`,
    iconPath: new vscode.ThemeIcon(ICONS[row.kind]),
    contextValue: row.kind,
    collapsibleState: row.children ? Collapsed : None,
  };
}
