import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, type Page } from "@playwright/test";
import { EXTENSION, test as base, VENV, withScratch } from "../scratch";
import { CodeServer, installExtension } from "./codeServer";
import { Window } from "./window";
import { Workspace } from "./workspace";

/** With CHECKOUT=1, the tests pack only the JavaScript, and run the server of the checkout. */
export const FROM_CHECKOUT = Boolean(process.env.CHECKOUT);

export const SETTINGS = {
  "editor.cursorBlinking": "solid",
  "editor.fontFamily": "DejaVu Sans Mono",
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "files.autoSave": "off",
  "files.simpleDialog.enable": true,
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.startupEditor": "none",
};

interface Options {
  /** Installs the package that carries no Python. */
  universal?: boolean;
  askForTrust?: boolean;
  settings?: object;
  env?: NodeJS.ProcessEnv;
}

interface Fixtures {
  game: Workspace;
  /** The extension's own storage in this test's profile. */
  storage: string;
  /** Starts VS Code with a new profile, on a folder or a .code-workspace file. */
  open: (target: string, options?: Options) => Promise<Window>;
}

/** VS Code misses changes on disk until its watcher has started, and nothing else tells when. */
async function waitForWatcher(page: Page, workspace: Workspace): Promise<void> {
  const shown = page.locator(".explorer-folders-view").getByText(/^probe-/);
  const probes: string[] = [];
  await expect(async () => {
    probes.push(workspace.write(`probe-${probes.length}.txt`, ""));
    await expect(shown).not.toHaveCount(0, { timeout: 2000 });
  }).toPass();
  for (const probe of probes) rmSync(probe);
  await expect(shown).toHaveCount(0);
}

function packUniversal(): string {
  execFileSync(process.execPath, ["scripts/pack.mjs", "universal"], { cwd: EXTENSION });
  return "muster-universal.vsix";
}

/** Fills a folder with links to all the system's programs but Python's. */
function linkProgramsWithoutPython(folder: string): void {
  mkdirSync(folder);
  for (const name of readdirSync("/usr/bin").filter((name) => !/^(py|pip|uv)/.test(name))) {
    symlinkSync(path.join("/usr/bin", name), path.join(folder, name));
  }
}

export const test = base.extend<Fixtures, { shared: string }>({
  shared: [
    ({}, use) =>
      withScratch((folder) => {
        const file = FROM_CHECKOUT ? packUniversal() : "muster.vsix";
        installExtension(file, folder, path.join(folder, "extensions"));
        linkProgramsWithoutPython(path.join(folder, "bin"));
        return use(folder);
      }),
    { scope: "worker" },
  ],

  game: ({ scratch }, use) => use(new Workspace(path.join(scratch, "fenland")).withGame()),

  storage: ({ scratch }, use) =>
    use(path.join(scratch, "profile/User/globalStorage/muster.muster")),

  open: async ({ page, scratch, shared }, use) => {
    const servers: CodeServer[] = [];
    await use(async (target, { universal, askForTrust = false, settings, env = {} } = {}) => {
      const profile = new Workspace(path.join(scratch, "profile"));
      const program = FROM_CHECKOUT ? { "muster.server.path": path.join(VENV, "muster-lsp") } : {};
      profile.write("User/settings.json", { ...SETTINGS, ...program, ...settings });
      const extensions = path.join(universal ? scratch : shared, "extensions");
      if (universal) installExtension(packUniversal(), profile.folder, extensions);
      const server = new CodeServer(profile.folder, extensions, askForTrust, {
        PATH: path.join(shared, "bin"),
        ...env,
      });
      servers.push(server);
      const kind = target.endsWith(".code-workspace") ? "workspace" : "folder";
      await page.goto(`${await server.url}?${kind}=${encodeURIComponent(target)}`);
      await page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
      if (kind === "folder") await waitForWatcher(page, new Workspace(target));
      return new Window(page, profile.folder);
    });
    for (const server of servers) await server.stop();
  },
});
