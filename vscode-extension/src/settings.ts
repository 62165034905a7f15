// Both settings name something to run. VS Code withholds an untrusted workspace's own values.
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import { log } from "./log";

export const PATH_SETTING = "muster.server.path";
const CONSTRAINTS_SETTING = "muster.constraints";

export interface Settings {
  program: string | undefined;
  constraints: string | undefined;
}

export function workspaceFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
}

export function currentSettings(): Settings {
  const program = pathIn(PATH_SETTING);
  const isNameOnPath = path.basename(program) === program;
  return {
    program: program && isNameOnPath ? program : resolved(program),
    constraints: resolved(pathIn(CONSTRAINTS_SETTING)),
  };
}

function pathIn(setting: string): string {
  const value = vscode.workspace.getConfiguration().get<unknown>(setting);
  return typeof value === "string" ? value.trim().replace(/^~(?=[\\/])/, homedir) : "";
}

/** A relative path leads into the workspace, whoever wrote the setting, so it needs trust. */
function resolved(file: string): string | undefined {
  if (!file) return undefined;
  if (path.isAbsolute(file)) return file;
  const [folder] = workspaceFolders();
  if (folder && vscode.workspace.isTrusted) return path.resolve(folder, file);
  log.warn(`${file} is not used: a relative path needs an open folder that you trust.`);
  return undefined;
}
