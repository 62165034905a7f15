import { mkdir, readdir } from "node:fs/promises";
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import type { Executable } from "vscode-languageclient/node";
import { realHost } from "./install/host";
import { ensureServer, type ShowProgress } from "./install/installer";
import { isolatedEnv } from "./install/isolation";
import { log } from "./log";

export const PATH_SETTING = "muster.server.path";

function workspaceFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
}

/** The program that the settings choose. VS Code withholds an untrusted workspace's own value. */
export function chosenProgram(): string | undefined {
  const setting = vscode.workspace.getConfiguration().get<unknown>(PATH_SETTING);
  if (typeof setting !== "string" || !setting.trim()) return undefined;
  const program = setting.trim().replace(/^~(?=[\\/])/, homedir);
  if (path.isAbsolute(program) || path.basename(program) === program) return program;
  // A relative path leads into the workspace, whoever wrote the setting.
  const [folder] = workspaceFolders();
  return folder && vscode.workspace.isTrusted ? path.resolve(folder, program) : undefined;
}

/** How to run the server: the chosen program, or else our own, installed first if need be. */
export async function prepareLaunch(
  context: vscode.ExtensionContext,
  program: string | undefined,
): Promise<Executable> {
  const cwd = context.globalStorageUri.fsPath;
  await mkdir(cwd, { recursive: true });
  const env = isolatedEnv(
    { platform: process.platform, home: homedir(), env: process.env },
    workspaceFolders(),
  );
  if (program) return { command: program, options: { cwd, env } };

  const proxy = vscode.workspace.getConfiguration().inspect<string>("http.proxy")?.globalValue;
  const installEnv = proxy ? { ...env, HTTPS_PROXY: proxy } : env;
  const host = realHost(cwd, installEnv, (line) => log.info(line));
  const wheel = await packedWheel(context);
  const own = await ensureServer(host, path.join(cwd, "servers"), wheel, showProgress);
  return { command: own.program, args: own.args, options: { cwd, env } };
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
