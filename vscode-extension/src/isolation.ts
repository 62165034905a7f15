import path from "node:path";

interface Host {
  platform: NodeJS.Platform;
  home: string;
  env: NodeJS.ProcessEnv;
}

const CHOOSES_MODULES = /^(PYTHON(PATH|HOME|USERBASE)|VIRTUAL_ENV|CONDA_PREFIX)$/i;

/** The variables without any that could lead to a program or a Python module in the workspace. */
export function isolatedEnv(
  { platform, home, env }: Host,
  workspaceFolders: string[],
): NodeJS.ProcessEnv {
  const paths = platform === "win32" ? path.win32 : path.posix;
  const holds = (folder: string, inner: string) => {
    const way = paths.relative(folder, inner);
    return way.split(paths.sep)[0] !== ".." && !paths.isAbsolute(way);
  };
  // Opening the home folder must not hide the tools that the user installed there.
  const offLimits = workspaceFolders.filter((folder) => !holds(folder, home));
  const isSafe = (entry: string) =>
    paths.isAbsolute(entry) && !offLimits.some((folder) => holds(folder, entry));

  const isolated: NodeJS.ProcessEnv = {};
  for (const [name, value = ""] of Object.entries(env)) {
    // Windows ignores case in these names, and a plain object doesn't.
    const key = platform === "win32" ? name.toUpperCase() : name;
    if (key === "PATH") {
      isolated.PATH = value.split(paths.delimiter).filter(isSafe).join(paths.delimiter);
    } else if (!CHOOSES_MODULES.test(key)) {
      isolated[key] = value;
    }
  }
  return isolated;
}
