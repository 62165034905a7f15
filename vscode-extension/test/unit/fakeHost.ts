import { type Command, type Host, pathsOf } from "../../src/install/host";

/** A computer with these programs. Each maps to its Python's prefix, or to null if it is too old. */
export function fakeHost(
  system: Pick<Host, "platform" | "home" | "env">,
  programs: Record<string, string | null>,
): Host & { ran: Command[] } {
  const { sep } = pathsOf(system.platform);
  const ran: Command[] = [];
  return {
    ...system,
    ran,
    list(folder) {
      const inside = Object.keys(programs).filter((each) => each.startsWith(folder + sep));
      const names = inside.flatMap((each) => each.slice(folder.length + 1).split(sep, 1));
      return Promise.resolve([...new Set(names)]);
    },
    run(command) {
      ran.push(command);
      const prefix = programs[command.program];
      return Promise.resolve({ ok: prefix !== null, output: prefix ?? "" });
    },
  };
}

export const WINDOWS = {
  platform: "win32",
  home: "C:\\Users\\me",
  env: {
    PATH: "C:\\Windows",
    LOCALAPPDATA: "C:\\Users\\me\\AppData\\Local",
    PROGRAMFILES: "C:\\Program Files",
  },
} as const;
export const MACOS = { platform: "darwin", home: "/Users/me", env: { PATH: "/usr/bin" } } as const;
export const LINUX = {
  platform: "linux",
  home: "/home/me",
  env: { PATH: "/usr/bin:/bin" },
} as const;
