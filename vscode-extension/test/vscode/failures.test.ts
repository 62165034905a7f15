import { existsSync } from "node:fs";
import { expect } from "@playwright/test";
import { VENV } from "../scratch";
import { test } from "./fixtures";
import { LIST } from "./workspace";

const WRONG_PROGRAM = [/can't run the program that muster\.server\.path names/];

test("a package with no Python for this computer names the right one", async ({ open, game }) => {
  const settings = { "muster.server.path": "" };
  const window = await open(game.folder, { universal: true, settings });
  await expect(window.messages).toHaveText([/Install muster-linux-\w+\.vsix/]);
  game.write(".vscode/settings.json", { "muster.server.path": `${VENV}/muster-lsp` });
  await window.openOurs(LIST);
  await expect(window.points).toHaveText("427 / 500 · Legal");
});

test("a server that hangs is named, and clearing the setting recovers", async ({ open, game }) => {
  game.write("tools/server", `#!/bin/sh\necho $$ >"${game.path("pid")}"\nexec sleep 900\n`, 0o755);
  game.write(".vscode/settings.json", { "muster.server.path": "tools/server" });
  const window = await open(game.folder);
  await window.openFile(LIST);
  await expect(window.messages).toHaveText(WRONG_PROGRAM);
  await expect(window.language).toHaveText("JSON");
  await expect.poll(() => existsSync(`/proc/${game.read("pid").trim()}`)).toBe(false);

  await test.step("also while the program is still being waited for", async () => {
    await window.messages.getByRole("button", { name: "Show Log" }).click();
    await window.run("Muster: Restart Server");
    await window.waitForLog("tools/server", 2);
    game.write(".vscode/settings.json", {});
    await window.openOurs(LIST);
    await expect(window.points).toHaveText("427 / 500 · Legal");
    await expect(window.messages).toHaveCount(0);
  });

  await test.step("a program that ends at once gives the file back to JSON", async () => {
    game.write(".vscode/settings.json", { "muster.server.path": "/bin/true" });
    await expect(window.messages).toHaveText(WRONG_PROGRAM);
    await expect(window.language).toHaveText("JSON");
  });
});

test("a wrong server path is named, and a crash is survived", async ({ open, game }) => {
  const window = await open(game.folder, { settings: { "muster.server.path": "tools/server" } });
  await expect(window.messages).toHaveText(WRONG_PROGRAM);

  await test.step("a program that is no server fails the same way", async () => {
    await window.run("Notifications: Clear All Notifications");
    await expect(window.messages).toHaveCount(0);
    game.write("tools/server", "#!/bin/sh\nexit 1\n", 0o755);
    await window.run("Muster: Restart Server");
    await expect(window.messages).toHaveText(WRONG_PROGRAM);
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
  await window.openOurs(LIST);
  await expect(window.points).toHaveText("427 / 500 · Legal");
  await expect(window.messages).toHaveCount(0);
});
