import { readdirSync } from "node:fs";
import { mkdir, readdir, rm, utimes, writeFile } from "node:fs/promises";
import path from "node:path";
import { expect } from "@playwright/test";
import { type Command, type Host, realHost } from "../../src/install/host";
import { ensureServer } from "../../src/install/installer";
import { EXTENSION, test as base } from "../scratch";
import { fakeHost, LINUX, MACOS, WINDOWS } from "./fakeHost";

const BUNDLED = path.join(EXTENSION, "bundled");

/** The extension's storage, which any number of windows share. */
class Storage {
  installs = 0;
  wheel = path.join(BUNDLED, ...readdirSync(BUNDLED));
  readonly root: string;

  constructor(readonly folder: string) {
    this.root = path.join(folder, "sérvers with spaces");
  }

  thisComputer(env: NodeJS.ProcessEnv = {}): Host {
    return realHost(this.folder, { ...process.env, ...env }, () => undefined);
  }

  ensure(host: Host, signal = new AbortController().signal): Promise<Command> {
    return ensureServer(host, this.root, this.wheel, (install) => {
      this.installs++;
      return install({ report: () => undefined, signal });
    });
  }

  environments(): Promise<string[]> {
    return readdir(this.root);
  }

  async expectToWork({ program }: Command): Promise<void> {
    const args = ["-I", "-c", "import muster_lsp.main as main; print(main.__file__)"];
    const outcome = await this.thisComputer().run({ program, args });
    expect(outcome).toEqual({ ok: true, output: expect.stringContaining(this.root) });
  }
}

const test = base.extend<{ storage: Storage }>({
  storage: ({ scratch }, use) => use(new Storage(scratch)),
});

const linux = () => fakeHost(LINUX, { "/usr/bin/python3": "/usr" });
const isPip = ({ args }: Command) => args.includes("pip");
const environmentOf = ({ program }: Command) => path.resolve(program, "../..");

for (const [system, python, inside] of [
  [WINDOWS, "C:\\Windows\\py.exe", "\\Scripts\\python.exe"],
  [MACOS, "/opt/homebrew/bin/python3", "/bin/python"],
  [LINUX, "/usr/bin/python3", "/bin/python"],
] as const) {
  test(`${system.platform}: the packed wheel is installed once, and run isolated`, async ({
    storage,
  }) => {
    const host = fakeHost(system, { [python]: "prefix" });
    const server = await storage.ensure(host);

    const [name = ""] = await storage.environments();
    expect(server.program.slice(server.program.indexOf(name))).toBe(name + inside);
    expect(server.args).toEqual(["-I", "-m", "muster_lsp"]);
    expect(host.ran.filter(isPip)).toEqual([
      { program: server.program, args: expect.arrayContaining([storage.wheel]) },
    ]);
    expect(await storage.ensure(host)).toEqual(server);
    expect(storage.installs).toBe(1);
  });
}

test("uv does the work when there is no Python", async ({ storage }) => {
  const host = fakeHost(LINUX, { "/usr/bin/uv": "" });
  const folder = environmentOf(await storage.ensure(host));
  expect(host.ran.slice(0, 2)).toEqual([
    { program: "/usr/bin/uv", args: expect.arrayContaining(["venv", folder]) },
    { program: "/usr/bin/uv", args: expect.arrayContaining(["install", storage.wheel, folder]) },
  ]);
});

test("no Python: that is the reason given", async ({ storage }) => {
  const host = fakeHost(LINUX, { "/usr/bin/python3": null });
  await expect(storage.ensure(host)).rejects.toMatchObject({ reason: "no-python" });
});

test("when one Python fails, the next is tried", async ({ storage }) => {
  const host = fakeHost(LINUX, { "/usr/bin/python3": "newest", "/usr/bin/python3.11": "older" });
  const run = (command: Command) =>
    command.program === "/usr/bin/python3" && command.args.includes("venv")
      ? Promise.resolve({ ok: false, output: "" })
      : host.run(command);
  await storage.ensure({ ...host, run });
  expect(host.ran.find(({ args }) => args.includes("venv"))?.program).toBe("/usr/bin/python3.11");
  expect(await storage.environments()).toHaveLength(1);
});

test("another wheel of the same name gets a fresh environment", async ({ storage }) => {
  const first = await storage.ensure(linux());
  storage.wheel = path.join(storage.folder, path.basename(storage.wheel));
  await writeFile(storage.wheel, "other content");
  expect(await storage.ensure(linux())).not.toEqual(first);
});

test("cancelling leaves nothing behind", async ({ storage }) => {
  const host = storage.thisComputer();
  const abort = new AbortController();
  const run: Host["run"] = (command, signal) => {
    const outcome = host.run(command, signal);
    if (command.args.includes("venv")) abort.abort(new Error("cancelled"));
    return outcome;
  };
  await expect(storage.ensure({ ...host, run }, abort.signal)).rejects.toThrow("cancelled");
  expect(await storage.environments()).toEqual([]);
});

test("only what nobody can still be using is swept away", async ({ storage }) => {
  for (const [name, file, days] of [
    ["abandoned", "", 2],
    ["installing", "", 0],
    ["forgotten", "ready", 31],
    ["recent", "ready", 5],
  ] as const) {
    const folder = path.join(storage.root, name);
    await mkdir(folder, { recursive: true });
    if (file) await writeFile(path.join(folder, file), "");
    const then = new Date(Date.now() - days * 86_400_000);
    await utimes(path.join(folder, file), then, then);
  }
  const current = path.basename(environmentOf(await storage.ensure(linux())));
  expect(new Set(await storage.environments())).toEqual(new Set([current, "installing", "recent"]));
});

test.describe("with real Python and pip", () => {
  test("two windows at once both get a working server", async ({ storage }) => {
    const open = () => storage.ensure(storage.thisComputer());
    const servers = await Promise.all([open(), open()]);
    for (const server of servers) await storage.expectToWork(server);
    expect(servers).toContainEqual(await open());
    expect(storage.installs).toBe(2);
  });

  test("an interrupted install is never used, nor one whose Python is gone", async ({
    storage,
  }) => {
    const host = storage.thisComputer();
    // To the storage, a window that died looks like one whose pip never returns.
    const halfMade = await new Promise<Command>((interrupted, failed) => {
      const run = (command: Command) =>
        isPip(command) ? new Promise<never>(() => interrupted(command)) : host.run(command);
      storage.ensure({ ...host, run }).catch(failed);
    });
    const server = await storage.ensure(host);
    expect(server.program).not.toBe(halfMade.program);
    await storage.expectToWork(server);

    await rm(server.program);
    await storage.expectToWork(await storage.ensure(host));
  });

  test("an index that answers 503: that is the reason given", async ({ storage, busyIndex }) => {
    const attempt = storage.ensure(storage.thisComputer(busyIndex));
    await expect(attempt).rejects.toMatchObject({ reason: "no-libraries" });
  });

  test("no network: that is the reason given, and nothing is left", async ({
    storage,
    noNetwork,
  }) => {
    const attempt = storage.ensure(storage.thisComputer(noNetwork));
    await expect(attempt).rejects.toMatchObject({ reason: "no-network" });
    expect(await storage.environments()).toEqual([]);
  });
});
