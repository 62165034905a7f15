import { spawn } from "node:child_process";
import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import path from "node:path";

export interface Command {
  program: string;
  args: string[];
}

export interface Outcome {
  ok: boolean;
  output: string;
}

/** What the installer needs of the computer, so that any system's layout can be tested on any other. */
export interface Host {
  platform: NodeJS.Platform;
  home: string;
  env: NodeJS.ProcessEnv;
  /** The names in a folder; none if it can't be listed. */
  list(folder: string): Promise<string[]>;
  run(command: Command, signal?: AbortSignal): Promise<Outcome>;
}

export function pathsOf(platform: NodeJS.Platform): path.PlatformPath {
  return platform === "win32" ? path.win32 : path.posix;
}

export function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}

export function realHost(cwd: string, env: NodeJS.ProcessEnv, log: (line: string) => void): Host {
  return {
    platform: process.platform,
    home: homedir(),
    env,
    list: namesIn,
    async run(command, signal) {
      log([command.program, ...command.args].join(" "));
      // Windows refuses some programs by throwing, and not with an event.
      const outcome = await run(command, cwd, env, signal).catch((error: unknown) => ({
        ok: false,
        output: String(error),
      }));
      if (outcome.output) log(outcome.output);
      signal?.throwIfAborted();
      return outcome;
    },
  };
}

function run(
  { program, args }: Command,
  cwd: string,
  env: NodeJS.ProcessEnv,
  signal?: AbortSignal,
): Promise<Outcome> {
  return new Promise((resolve) => {
    let output = "";
    const child = spawn(program, args, {
      cwd,
      env,
      signal,
      stdio: ["ignore", "pipe", "pipe"],
      windowsHide: true,
    });
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => (output += text));
    }
    child.on("error", (error) => (output += error.message));
    child.on("close", (code) => resolve({ ok: code === 0, output: output.trim() }));
  });
}
