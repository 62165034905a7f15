import { readdirSync, rmSync } from "node:fs";
import { expect } from "@playwright/test";
import { choose, dialog, message } from "./commands";
import { test } from "./fixtures";
import { CATALOGUE, Workspace } from "./workspace";

const SHOW_CHANGES = "Muster: Show Changes Since the Baseline";

test("a report is never an old one, and tells of a deleted catalogue", async ({
  open,
  game,
  page,
}) => {
  game.write("winter.json", game.read(CATALOGUE).replace('"fenland"', '"winter"'));
  game.published().replace(CATALOGUE, '"points": 130', '"points": 140');
  rmSync(game.path("winter.json"));
  await page.clock.install();
  const window = await open(game.folder);
  await window.run(SHOW_CHANGES);
  await expect(window.webview).toContainText(/130\D+140/);
  await expect(window.webview).toContainText(/winter|removed/i);

  // VS Code drops a report's document after three minutes.
  await page.clock.fastForward("03:30");
  game.replace(CATALOGUE, '"points": 140', '"points": 150');
  await window.run(SHOW_CHANGES);
  await expect(window.webview).toContainText(/130\D+150/);

  await window.run("Developer: Reload Window");
  await page.waitForEvent("load");
  await expect(window.webview).toContainText("Run the command again");
});

test("with no git, a game is marked as published", async ({ open, game }) => {
  rmSync(game.path(".git"), { recursive: true });
  const window = await open(game.folder);
  await window.run(SHOW_CHANGES);
  await expect(message(window, "Nothing is published")).toContainText("Mark as Published");
  await window.run("Muster: Bump Catalogue Version");
  await expect(dialog(window)).toContainText("Nothing is published");
  await dialog(window).getByRole("button", { name: "Mark as Published" }).click();
  await expect(window.page.getByText("fenland-2026.1.json").first()).toBeVisible();
  await window.screenshot("published");
  expect(readdirSync(game.path("published"))).toEqual(["fenland-2026.1.json"]);

  game.replace(CATALOGUE, '"points": 130', '"points": 140');
  await window.page.reload();
  await window.waitForServer(2);
  await window.showProblems();
  await expect(window.problems).toHaveText([/version-not-bumped/]);
  await window.run("Muster: Mark as Published");
  await expect(dialog(window)).toContainText("Nothing was published.");
  expect(game.read("published/fenland-2026.1.json")).toContain('"points": 130');
});

test("with several folders, picks and messages say which", async ({ open, game, scratch }) => {
  const winter = new Workspace(`${scratch}/winter`).withGame();
  winter.replace(CATALOGUE, '"points": 130', '"points": 140');
  const folders = [{ path: game.folder }, { path: winter.folder }];
  const window = await open(new Workspace(scratch).write("both.code-workspace", { folders }));
  await window.waitForServer();
  await choose(window, "Bump Catalogue Version", "winter/fenland.json");
  await expect(message(window, "Bumped winter/fenland.json")).toBeVisible();
  expect([game, winter].map((each) => each.read(CATALOGUE).includes("2026.2"))).toEqual([
    false,
    true,
  ]);
});
