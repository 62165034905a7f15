import { readFileSync } from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { EXTENSION } from "../scratch";
import { test } from "./fixtures";
import { CATALOGUE, LIST } from "./workspace";

test("show changes, then bump the version", async ({ open, game }) => {
  game.replace(CATALOGUE, '"points": 130', '"points": 140');
  const window = await open(game.folder);
  await window.showProblems();
  const warning = window.problems.filter({ hasText: "version-not-bumped" });
  await expect(warning).toHaveCount(1);

  await window.openOurs(LIST);
  await window.run("Muster: Show Changes Since the Baseline");
  await expect(window.webview).toContainText(/130\D+140/);
  await expect(window.webview).toContainText("dawn-patrol");
  await window.screenshot("changes");

  await window.page.getByRole("tab", { name: "dawn-patrol.json" }).click();
  await window.run("Muster: Bump Catalogue Version");
  await expect(window.editor).toContainText('"version": "2026.2"');
  await expect(warning).toHaveCount(0);
  await expect(window.messages).toContainText([/2026\.2/]);
  await expect.poll(() => game.read(LIST)).toContain('"catalogue_version": "2026.2"');
  await window.screenshot("bump");

  await window.run("Notifications: Clear All Notifications");
  await window.run("Muster: Bump Catalogue Version");
  await expect(window.messages).toHaveCount(1);
  await expect(window.editor).toContainText('"version": "2026.2"');
});

test("export a table, then preview, apply and undo its changes", async ({ open, game }) => {
  const before = game.read(CATALOGUE);
  game.write("winter.json", before.replace('"fenland"', '"winter"'));
  const window = await open(game.folder);
  const { page } = window;
  await window.openOurs(CATALOGUE);

  await window.run("Muster: Export Table");
  await window.picks.filter({ hasText: "All catalogues" }).click();
  expect(await window.saveDialog(game.path("points.csv"))).toBe(game.path("points.xlsx"));
  await expect(window.messages).toContainText([/points\.csv/]);
  await window.run("Notifications: Clear All Notifications");
  game.write("points.csv", game.read("points.csv").replaceAll(",130,", ",135,"));

  async function applyTable(): Promise<void> {
    await window.run("Muster: Apply Table");
    await window.picks.filter({ hasText: "points.csv" }).click();
  }
  const preview = page.locator(".bulk-edit-panel");

  await test.step("discarding the preview changes nothing", async () => {
    await applyTable();
    await expect(preview.locator(".monaco-list-row[aria-level='1']")).toHaveCount(2);
    await window.screenshot("apply-table");
    await preview.getByRole("button", { name: "Discard" }).click();
    await expect(preview).toBeHidden();
    await expect(page.locator(".tab.dirty")).toHaveCount(0);
  });

  await test.step("it is applied to open and closed files, and undone in one step", async () => {
    await applyTable();
    await preview.getByRole("button", { name: "Apply" }).click();
    await expect.poll(() => game.read(CATALOGUE)).toBe(before.replace("130", "135"));
    await expect.poll(() => game.read("winter.json")).toContain("135");
    await window.screenshot("applied-table");
    await window.press("Escape");
    await window.openOurs(CATALOGUE);
    await window.press("Control+z");
    await expect(page.locator(".tab.dirty")).toHaveCount(2);
    await window.run("File: Save All Files");
    await expect.poll(() => game.read(CATALOGUE)).toBe(before);
    await expect.poll(() => game.read("winter.json")).not.toContain("135");
  });

  await test.step("a row that matches nothing is named", async () => {
    game.write("points.csv", "unit,points\nBog Trol,150\nreeve,90\n");
    await applyTable();
    await expect(page.getByText(/Bog Trol\b/).first()).toBeVisible();
    await window.screenshot("table-refused");
    expect(game.read(CATALOGUE)).toBe(before);
  });
});

test("a list's sheet follows edits to it and to its catalogue", async ({ open, game }) => {
  game.replace(CATALOGUE, "Bog Troll", "<b>Bog</b> Troll");
  const window = await open(game.folder);
  await window.openOurs(LIST);
  await window.page.getByRole("button", { name: "Show List as a Sheet" }).click();
  await expect(window.webview).toContainText("<b>Bog</b> Troll");
  await expect(window.webview).toContainText("427");

  await window.replace("15", "20");
  await expect(window.webview).toContainText("467");
  game.replace(CATALOGUE, '"points": 130', '"points": 170');
  await expect(window.webview).toContainText("507");
  await window.screenshot("sheet");
});

test("own constraints count as you type, and follow their file", async ({ open, game }) => {
  const example = readFileSync(path.join(EXTENSION, "../examples/club_cap.py"), "utf8");
  game.write("club rules.py", example);
  const window = await open(game.folder);
  await window.openOurs(LIST);
  await expect(window.points).toHaveText("427 / 500 · Legal");

  game.write(".vscode/settings.json", { "muster.constraints": "club rules.py" });
  await window.waitForServer(2);
  await expect(window.points).toHaveText("427 / 500 · Not legal");
  game.write("club rules.py", "CONSTRAINTS = []\n");
  await expect(window.points).toHaveText("427 / 500 · Legal");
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
