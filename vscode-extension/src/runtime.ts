// The Python that is packed with the extension, as scripts/runtime.py lays it out.
import { chmodSync, existsSync, statSync } from "node:fs";
import path from "node:path";

/** VS Code's name for this kind of computer, and so the name of the runtime's folder. */
export const TARGET = `${process.platform}-${process.arch}`;

export class NoPython extends Error {}
export class NoVisualCpp extends Error {}

export interface Runtime {
  python: string;
  /** The folder that holds the `muster` command, and nothing else. */
  commands: string;
}

/** Gives the packed runtime, or the reason why it can't run here. */
export function findRuntime(
  extension: string,
  target = TARGET,
  windowsFolder = process.env.SystemRoot ?? "C:\\Windows",
): Runtime | Error {
  const isWindows = target.startsWith("win32");
  const python = path.join(extension, target, isWindows ? "python.exe" : "bin/python");
  if (!existsSync(python)) return new NoPython(`${python} is missing.`);
  // Its licence keeps it out of the package. Windows would go on to look in the current folder.
  const library = path.join(windowsFolder, "System32", "vcruntime140.dll");
  if (isWindows && !existsSync(library)) return new NoVisualCpp(`${library} is missing.`);
  const commands = path.join(extension, target, "commands");
  try {
    if (!isWindows) [python, path.join(commands, "muster")].forEach(makeExecutable);
  } catch (error) {
    return error as Error;
  }
  return { python, commands };
}

/** Some ways of unpacking or copying an extension lose the bit. */
function makeExecutable(program: string): void {
  const { mode } = statSync(program);
  if (!(mode & 0o100)) chmodSync(program, mode | 0o111);
}

/** What to append to the PATH of terminals, and when. */
export function pathEntry(commands: string, target = TARGET) {
  const isWindows = target.startsWith("win32");
  // A login shell may set PATH anew, so it is applied again once the shell has started. Not on
  // Windows, where Git Bash has by then turned its PATH into a Unix one.
  const when = { applyAtProcessCreation: true, applyAtShellIntegration: !isWindows };
  return { entry: (isWindows ? ";" : ":") + commands, when };
}
