import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { EXTENSION } from "../scratch";

const ENTRY = path.join(EXTENSION, ".code-server/node_modules/code-server/out/node/entry.js");
// VSCODE_CLI stops VS Code from taking its variables from a login shell instead.
const ENV = { ...process.env, EXTENSIONS_GALLERY: "{}", VSCODE_CLI: "1" };

function entryWith(profile: string, extensions: string): string[] {
  const config = path.join(profile, "config.yaml");
  return [ENTRY, "--config", config, "--user-data-dir", profile, "--extensions-dir", extensions];
}

export function installExtension(file: string, profile: string, extensions: string): void {
  const install = ["--install-extension", path.join(EXTENSION, file)];
  execFileSync(process.execPath, [...entryWith(profile, extensions), ...install], { env: ENV });
}

/** VS Code, served to a browser on the loopback address. */
export class CodeServer {
  private readonly process: ChildProcess;
  readonly url: Promise<string>;

  constructor(profile: string, extensions: string, askForTrust: boolean, env: NodeJS.ProcessEnv) {
    const args = [
      ...entryWith(profile, extensions),
      ...["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy"],
      ...["--disable-telemetry", "--disable-update-check"],
      ...["--session-socket", path.join(profile, "session")],
      ...(askForTrust ? [] : ["--disable-workspace-trust"]),
    ];
    this.process = spawn(process.execPath, args, { env: { ...ENV, ...env }, detached: true });
    this.url = new Promise((resolve, reject) => {
      let log = "";
      for (const stream of [this.process.stdout, this.process.stderr]) {
        stream?.on("data", (chunk: Buffer) => {
          log += chunk.toString();
          const url = /HTTP server listening on (\S+)\s/.exec(log)?.[1];
          if (url) resolve(url);
        });
      }
      this.process.on("exit", () => reject(new Error(`code-server ended:\n${log}`)));
    });
  }

  /** Ends its process group, which holds the extension hosts and language servers too. */
  async stop(): Promise<void> {
    const { pid, exitCode } = this.process;
    if (pid === undefined || exitCode !== null) return;
    const ended = once(this.process, "exit");
    process.kill(-pid, "SIGKILL");
    await ended;
  }
}
