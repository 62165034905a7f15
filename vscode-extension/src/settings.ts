// Both settings name something to run. VS Code withholds an untrusted workspace's own values.
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import { log } from "./log";

export const PATH_SETTING = "muster.server.path";
export const CONSTRAINTS_SETTING = "muster.constraints";
const FOLDER_VARIABLE = /^\$\{workspaceFolder(?::(?<name>[^}]+))?\}[\\/]?/;

export interface Settings {
  program: string | undefined;
  /** The server's arguments. */
  args: string[];
}

export function workspaceFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
}

export function currentSettings(): Settings {
  const settings = vscode.workspace.getConfiguration();
  const program = pathIn(settings.get(PATH_SETTING));
  const isNameOnPath = program !== "" && path.basename(program) === program;
  const constraints = resolved(pathIn(settings.get(CONSTRAINTS_SETTING)));
  return {
    program: isNameOnPath ? program : resolved(program),
    args: [...(constraints ? ["--constraints", constraints] : []), ...folderConstraints()],
  };
}

/** In a workspace of several folders, each may have constraints of its own. */
function folderConstraints(): string[] {
  if (!vscode.workspace.workspaceFile || !vscode.workspace.isTrusted) return [];
  return (vscode.workspace.workspaceFolders ?? []).flatMap((folder) => {
    const settings = vscode.workspace.getConfiguration(undefined, folder);
    const own = settings.inspect(CONSTRAINTS_SETTING)?.workspaceFolderValue;
    if (own === undefined) return [];
    return ["--folder-constraints", folder.uri.fsPath, resolved(pathIn(own), folder) ?? ""];
  });
}

export function pathIn(value: unknown): string {
  return typeof value === "string" ? value.trim().replace(/^~(?=[\\/])/, homedir) : "";
}

/** A relative path leads into the workspace, whoever wrote the setting, so it needs trust. */
function resolved(file: string, ownFolder?: vscode.WorkspaceFolder): string | undefined {
  if (!file) return undefined;
  if (path.isAbsolute(file)) return file;
  const folders = vscode.workspace.workspaceFolders ?? [];
  const name = FOLDER_VARIABLE.exec(file)?.groups?.name;
  const folder = name ? folders.find((each) => each.name === name) : (ownFolder ?? folders[0]);
  if (!vscode.workspace.isTrusted || folders.length === 0) {
    log.warn(`${file} is not used: a relative path needs an open folder that you trust.`);
    return undefined;
  }
  // A path in a folder that isn't open is left as it is, to fail where the user will see it.
  return folder ? path.resolve(folder.uri.fsPath, file.replace(FOLDER_VARIABLE, "")) : file;
}
