import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { EXTENSION } from "../scratch";
import { test } from "./fixtures";
import { LIST, Workspace } from "./workspace";

const VENV = path.join(EXTENSION, "../.venv/bin");

test("no Python: one message, whose button works once there is one", async ({
  open,
  game,
  scratch,
}) => {
  const home = new Workspace(path.join(scratch, "home"));
  const env = { PATH: home.folder, HOME: home.folder };
  const window = await open(game.folder, { freshStorage: true, env });
  await expect(window.messages).toHaveText([/Muster needs Python 3\.11 or later/]);
  await window.screenshot("no-python");

  const ask = ["-c", "import sys; print(sys._base_executable, end='')"];
  symlinkSync(execFileSync(path.join(VENV, "python"), ask), home.path("python3"));
  await window.messages.getByRole("button", { name: "Try Again" }).click();
  await window.waitForLog("-m venv");
});

test("no network: one message with a button", async ({ open, game, noNetwork }) => {
  const window = await open(game.folder, { freshStorage: true, env: noNetwork });
  await window.waitForLog("no-network");
  await expect(window.messages).toHaveText([/Muster needs the internet once/]);
  await window.screenshot("no-network");
  await window.messages.getByRole("button", { name: "Show Log" }).click();
  await expect(window.page.locator(".output-view")).toContainText("no-network");
});

test("a wrong server path is named, and a crash is survived", async ({ open, game }) => {
  const window = await open(game.folder, { settings: { "muster.server.path": "tools/server" } });
  const advice = [/can't run the program that muster\.server\.path names/];
  await expect(window.messages).toHaveText(advice);

  await test.step("a program that is no server fails the same way", async () => {
    await window.run("Notifications: Clear All Notifications");
    await expect(window.messages).toHaveCount(0);
    game.write("tools/server", "#!/bin/sh\nexit 1\n", 0o755);
    await window.run("Muster: Restart Server");
    await expect(window.messages).toHaveText(advice);
    await window.run("Notifications: Clear All Notifications");
  });

  game.write(
    "tools/server",
    `#!/bin/sh\necho $$ >"${game.path("pid")}"\nexec "${VENV}/muster-lsp"\n`,
  );
  await window.run("Muster: Restart Server");
  await window.waitForServer();
  process.kill(Number(game.read("pid")), "SIGKILL");
  await window.waitForServer(2);
  await window.openFile(LIST);
  await expect(window.points).toHaveText("427 / 500 · Legal");
  await expect(window.messages).toHaveCount(0);
});
