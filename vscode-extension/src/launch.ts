import { type ChildProcess, spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import type * as vscode from "vscode";
import { isolatedEnv } from "./isolation";
import { log } from "./log";
import { findRuntime, pathEntry } from "./runtime";
import { type Settings, workspaceFolders } from "./settings";

/** Runs the chosen program, or else the packed server. Neither starts in the workspace. */
export function spawnServer(context: vscode.ExtensionContext, settings: Settings): ChildProcess {
  const [program, ...args] = settings.program ? [settings.program] : packedServer(context);
  args.push(...settings.args);
  const cwd = context.globalStorageUri.fsPath;
  mkdirSync(cwd, { recursive: true });
  const env = isolatedEnv(
    { platform: process.platform, home: homedir(), env: process.env },
    workspaceFolders(),
  );
  log.info(`Starting ${[program, ...args].join(" ")}`);
  return spawn(program, args, { cwd, env, windowsHide: true });
}

function packedServer(context: vscode.ExtensionContext): [string, ...string[]] {
  const runtime = findRuntime(context.extensionPath);
  if (runtime instanceof Error) throw runtime;
  // With -I, Python imports nothing from the current folder or from where a variable says.
  return [runtime.python, "-I", "-m", "muster_lsp"];
}

/** Puts `muster` last on the PATH of VS Code's terminals, so that the user's own comes first. */
export function offerCommandInTerminals(context: vscode.ExtensionContext): void {
  const variables = context.environmentVariableCollection;
  const runtime = findRuntime(context.extensionPath);
  if (runtime instanceof Error) {
    variables.clear();
    return;
  }
  variables.description = "Adds the `muster` command";
  const { entry, when } = pathEntry(runtime.commands);
  variables.append("PATH", entry, when);
}
