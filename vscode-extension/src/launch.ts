import { type ChildProcess, spawn } from "node:child_process";
import { mkdir, readdir } from "node:fs/promises";
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import { type Command, realHost } from "./install/host";
import { ensureServer, type ShowProgress } from "./install/installer";
import { isolatedEnv } from "./install/isolation";
import { log } from "./log";
import { type Settings, workspaceFolders } from "./settings";

/** Runs the chosen program, or else our own server, installed first if need be. */
export async function spawnServer(
  context: vscode.ExtensionContext,
  { program, constraints }: Settings,
): Promise<ChildProcess> {
  const cwd = context.globalStorageUri.fsPath;
  await mkdir(cwd, { recursive: true });
  const env = isolatedEnv(
    { platform: process.platform, home: homedir(), env: process.env },
    workspaceFolders(),
  );
  const command = program ? { program, args: [] } : await ownServer(context, cwd, env);
  const args = constraints ? [...command.args, "--constraints", constraints] : command.args;
  log.info(`Starting ${[command.program, ...args].join(" ")}`);
  return spawn(command.program, args, { cwd, env, windowsHide: true });
}

async function ownServer(
  context: vscode.ExtensionContext,
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<Command> {
  const proxy = vscode.workspace.getConfiguration().inspect<string>("http.proxy")?.globalValue;
  const installEnv = proxy ? { ...env, HTTPS_PROXY: proxy } : env;
  const host = realHost(cwd, installEnv, (line) => log.info(line));
  const wheel = await packedWheel(context);
  return ensureServer(host, path.join(cwd, "servers"), wheel, showProgress);
}

async function packedWheel(context: vscode.ExtensionContext): Promise<string> {
  const folder = context.asAbsolutePath("bundled");
  const [name] = await readdir(folder);
  if (!name) throw new Error("This copy of the extension was packed without its server.");
  return path.join(folder, name);
}

const showProgress: ShowProgress = (install) =>
  vscode.window.withProgress(
    {
      location: vscode.ProgressLocation.Notification,
      title: "Setting up Muster",
      cancellable: true,
    },
    (progress, cancellation) => {
      const abort = new AbortController();
      cancellation.onCancellationRequested(() => abort.abort(new vscode.CancellationError()));
      return install({
        report: (step) => progress.report({ message: `${step}…` }),
        signal: abort.signal,
      });
    },
  );
