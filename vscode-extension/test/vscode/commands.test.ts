import { expect } from "@playwright/test";
import { test } from "./fixtures";
import { CATALOGUE, LIST } from "./workspace";

test("show changes, then bump the version", async ({ open, game }) => {
  game.replace(CATALOGUE, '"points": 130', '"points": 230');
  const window = await open(game.folder);
  await window.showProblems();
  const warning = window.problems.filter({ hasText: "version-not-bumped" });
  await expect(warning).toHaveCount(1);

  await window.openOurs(LIST);
  await window.run("Muster: Show Changes Since the Baseline");
  const preview = window.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await expect(preview.locator("body")).toContainText(/130\D+230/);
  await expect(preview.locator("body")).toContainText("dawn-patrol");
  await window.screenshot("changes");

  await window.page.getByRole("tab", { name: "dawn-patrol.json" }).click();
  await window.run("Muster: Bump Catalogue Version");
  await expect(window.editor).toContainText('"version": "2026.2"');
  await expect(warning).toHaveCount(0);
});

test("restart the server, and show its log", async ({ open, game }) => {
  const window = await open(game.folder);
  await window.waitForServer();
  await window.openOurs(LIST);
  await window.run("Muster: Restart Server");
  await window.waitForServer(2);
  await window.replace("15", "25");
  await expect(window.points).toHaveText("507 / 500 · Not legal");
  await window.showProblems();
  await expect(window.problems).toHaveCount(2);

  await window.run("Muster: Show Log");
  await expect(window.page.locator(".output-view")).toContainText("The server is running.");
  await expect(window.messages).toHaveCount(0);
});
