import { type Host, pathsOf } from "./host";

/** A program that can make a Python environment. */
export interface Tool {
  kind: "python" | "uv";
  program: string;
}

const NAMES = {
  python: { win32: /^(py|python3?)\.exe$/i, posix: /^python(3(\.\d+)?)?$/ },
  uv: { win32: /^uv\.exe$/i, posix: /^uv$/ },
};

// Debian's Python lacks ensurepip until python3-venv is installed.
const PROBE = "import sys, ensurepip; assert sys.version_info >= (3, 11); print(sys.prefix)";

/** Each usable Python once, then uv, which can download one. Probes only as far as it is read. */
export async function* findTools(host: Host, signal?: AbortSignal): AsyncGenerator<Tool> {
  const onPath = (host.env.PATH ?? "").split(pathsOf(host.platform).delimiter).filter(Boolean);
  const folders = [...new Set([...onPath, ...(await usualFolders(host))])];

  const prefixes = new Set<string>();
  for (const program of await programsIn(host, folders, "python")) {
    // Apple's is too old, and running it offers to install the developer tools.
    if (host.platform === "darwin" && program.startsWith("/usr/bin/")) continue;
    const { ok, output: prefix } = await host.run({ program, args: ["-I", "-c", PROBE] }, signal);
    if (ok && !prefixes.has(prefix)) {
      prefixes.add(prefix);
      yield { kind: "python", program };
    }
  }
  const [uv] = await programsIn(host, folders, "uv");
  if (uv) yield { kind: "uv", program: uv };
}

async function programsIn(host: Host, folders: string[], kind: Tool["kind"]): Promise<string[]> {
  const name = NAMES[kind][host.platform === "win32" ? "win32" : "posix"];
  return (await Promise.all(folders.map((folder) => matching(host, folder, name)))).flat();
}

async function matching(host: Host, folder: string, name: RegExp): Promise<string[]> {
  const names = (await host.list(folder)).filter((each) => name.test(each));
  return names.sort().map((each) => pathsOf(host.platform).join(folder, each));
}

/** Where installers put things. PATH may lack them, and is stale until VS Code restarts. */
async function usualFolders(host: Host): Promise<string[]> {
  const paths = pathsOf(host.platform);
  const folders = [".local", ".cargo"].map((folder) => paths.join(host.home, folder, "bin"));
  if (host.platform === "darwin") {
    const versions = await matching(host, "/Library/Frameworks/Python.framework/Versions", /^3/);
    folders.push("/opt/homebrew/bin", "/usr/local/bin", ...versions.map((each) => `${each}/bin`));
  }
  if (host.platform === "win32") {
    const local = host.env.LOCALAPPDATA ?? paths.join(host.home, "AppData", "Local");
    for (const parent of [paths.join(local, "Programs", "Python"), host.env.PROGRAMFILES]) {
      if (parent) folders.push(...(await matching(host, parent, /^Python3/i)));
    }
    folders.push(paths.join(local, "Microsoft", "WindowsApps"));
  }
  return folders;
}
