// In Restricted Mode a constraints file isn't run, so a list may be called legal that isn't.
import { readFileSync } from "node:fs";
import path from "node:path";
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import * as vscode from "vscode";
import { tell } from "./advice";
import { CONSTRAINTS_SETTING, pathIn, workspaceFolders } from "./settings";

export const WITHHELD =
  `Your own constraints (${CONSTRAINTS_SETTING}) are off in Restricted Mode, ` +
  "so lists aren't checked against them.";

export function warnOfWithheldConstraints(): void {
  if (!areConstraintsWithheld()) return;
  tell("Warning", WITHHELD, {
    "Manage Trust": () => vscode.commands.executeCommand("workbench.trust.manage"),
  });
}

export function areConstraintsWithheld(): boolean {
  const { isTrusted, workspaceFile } = vscode.workspace;
  if (isTrusted) return false;
  const users = pathIn(vscode.workspace.getConfiguration().get(CONSTRAINTS_SETTING));
  // VS Code hides an untrusted workspace's own values, so they are looked for in its files.
  const inFolder = (folder: string) => hasSetting(path.join(folder, ".vscode/settings.json"));
  return (
    (users !== "" && !path.isAbsolute(users)) ||
    workspaceFolders().some(inFolder) ||
    (workspaceFile !== undefined && hasSetting(workspaceFile.fsPath, "settings"))
  );
}

function hasSetting(file: string, ...section: string[]): boolean {
  try {
    const tree = parseTree(readFileSync(file, "utf8"));
    return (
      pathIn(tree && findNodeAtLocation(tree, [...section, CONSTRAINTS_SETTING])?.value) !== ""
    );
  } catch {
    return false; // Most folders have no settings.
  }
}
