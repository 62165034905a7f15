import { type Command, type Host, pathsOf } from "./host";
import { findTools, type Tool } from "./search";
import { Store } from "./store";

type Reason = "no-python" | "no-network" | "no-libraries" | "failed";

export class InstallError extends Error {
  constructor(readonly reason: Reason) {
    super(`The server could not be installed: ${reason}`);
  }
}

export interface Progress {
  report(step: string): void;
  signal: AbortSignal;
}

/** Runs an install under a progress display. It isn't called when there is nothing to install. */
export type ShowProgress = (
  install: (progress: Progress) => Promise<string>,
) => PromiseLike<string>;

const UNREACHABLE =
  /connection broken by|Connect\w*Error|ProxyError|SSLError|timed out|error sending request/i;
// When an index answers with an error such as 503, pip says only that it found no versions.
const NOT_SUPPLIED = /from versions: none|HTTP (error|status)|too many \d+ error responses/i;

function reasonFor(output: string): Reason {
  if (UNREACHABLE.test(output)) return "no-network";
  return NOT_SUPPLIED.test(output) ? "no-libraries" : "failed";
}

/** The command that starts the wheel's server, which is installed under `root` if it isn't yet. */
export async function ensureServer(
  host: Host,
  root: string,
  wheel: string,
  showProgress: ShowProgress,
): Promise<Command> {
  const store = await Store.open(root, wheel);
  const folder =
    (await findWorking(host, store)) ??
    (await showProgress((progress) => install(host, store, wheel, progress)));
  await store.markReady(folder);
  await store.sweep();
  return python(host, folder, "-m", "muster_lsp");
}

/** -I keeps the working directory and the PYTHON variables off the import path. */
function python({ platform }: Host, folder: string, ...args: string[]): Command {
  const inside = platform === "win32" ? ["Scripts", "python.exe"] : ["bin", "python"];
  return { program: pathsOf(platform).join(folder, ...inside), args: ["-I", ...args] };
}

/** An environment stops working when the Python that it was made from is upgraded or removed. */
async function findWorking(host: Host, store: Store): Promise<string | undefined> {
  for (const folder of await store.ready()) {
    if ((await host.run(python(host, folder, "-c", "import muster_lsp"))).ok) return folder;
  }
  return undefined;
}

async function install(
  host: Host,
  store: Store,
  wheel: string,
  progress: Progress,
): Promise<string> {
  let failure = new InstallError("no-python");
  progress.report("looking for Python");
  for await (const tool of findTools(host, progress.signal)) {
    const folder = await store.create();
    try {
      await build(host, steps(host, tool, folder, wheel), progress);
    } catch (error) {
      await store.discard(folder);
      // Another Python may do better, as when the libraries have no build for the newest one yet.
      if (!(error instanceof InstallError) || error.reason === "no-network") throw error;
      failure = error;
      continue;
    }
    const otherWindows = await findWorking(host, store);
    if (otherWindows) await store.discard(folder);
    return otherWindows ?? folder;
  }
  throw failure;
}

async function build(host: Host, steps: [string, Command][], progress: Progress): Promise<void> {
  for (const [step, command] of steps) {
    progress.report(step);
    const { ok, output } = await host.run(command, progress.signal);
    if (!ok) throw new InstallError(reasonFor(output));
  }
}

function steps(host: Host, tool: Tool, folder: string, wheel: string): [string, Command][] {
  const withTool = (...args: string[]) => ({ program: tool.program, args });
  const pipInstall = ["pip", "install", "--only-binary", ":all:", wheel];
  const [create, fill] =
    tool.kind === "uv"
      ? [
          withTool("venv", "--no-project", "--python", ">=3.11", folder),
          withTool(...pipInstall, "--compile-bytecode", "--python", folder),
        ]
      : [
          withTool("-I", "-m", "venv", folder),
          python(host, folder, "-m", ...pipInstall, "--no-user", "--retries=2", "--timeout=30"),
        ];
  return [
    ["making a private Python environment", create],
    ["downloading libraries", fill],
    ["checking the result", python(host, folder, "-c", "import muster_lsp.main")],
  ];
}
