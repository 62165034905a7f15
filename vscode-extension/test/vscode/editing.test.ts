import { expect } from "@playwright/test";
import { test } from "./fixtures";
import { CATALOGUE, LIST } from "./workspace";

test("from a fresh profile to a finished edit", { tag: "@screenshot" }, async ({ open, game }) => {
  const window = await open(game.folder, { install: true });
  const { page, editor, problems, squiggles } = window;

  await test.step("the server installs itself", async () => {
    await expect(window.messages).toContainText(["Setting up Muster"]);
    await window.waitForServer();
    await expect(window.messages).toHaveCount(0);
  });

  await test.step("points show as hints and in the status bar", async () => {
    await window.openOurs(LIST);
    await expect(editor).toContainText(/"eel-spears"\D*130/);
    await expect(editor).toContainText(/"points_limit":\s500\D*427\D+73/);
    await expect(window.points).toHaveText("427 / 500 · Legal");
  });

  await test.step("a typo gets one squiggle, and its quick fix mends it", async () => {
    await window.replace("troll", "torll");
    await window.press("Escape");
    await window.showProblems();
    await expect(problems).toHaveText([/bog-torll.*did you mean "bog-troll"/]);
    await expect(squiggles).toHaveCount(1);
    await window.openOurs(LIST);
    await window.applyQuickFix("bog-troll");
    await expect(editor).toContainText(/"bog-troll"\D*130/);
    await expect(squiggles).toHaveCount(0);
    await window.press("Control+j");
  });

  await test.step("a unit code completes by itself inside a string", async () => {
    await window.replace("stilt-archers", "s");
    await expect(window.suggestions.first()).toContainText(/stilt-archers.*70/);
    await expect(editor).toContainText(/357\D+143/);
    await window.screenshot("completion");
    await window.press("Enter");
    await expect(editor).toContainText(/:\s"stilt-archers"\s*70/);
    await window.run("View: Revert and Close Editor");
  });

  await test.step("a new price warns of the version, and puts a closed list over", async () => {
    await window.openOurs(CATALOGUE);
    await expect(window.points).toBeHidden();
    await window.replace("85", "185");
    await window.showProblems();
    await expect(problems).toHaveCount(2);
    await expect(problems.filter({ hasText: "version-not-bumped" })).toContainText("repriced");
    await expect(problems.filter({ hasText: "points-limit" })).toContainText("527");
    await window.screenshot("problems");
  });

  await test.step("rename reaches the closed list", async () => {
    await window.openOurs(CATALOGUE);
    await window.select("reeve");
    await window.press("F2");
    const input = page.locator(".rename-box input");
    await expect(input).toBeFocused();
    await input.fill("warden");
    await window.press("Enter");
    await expect.poll(() => game.read(LIST)).toContain('{ "unit": "warden", "options"');
    await expect(editor).toContainText('"code": "warden"');
    await window.openOurs(LIST);
    await expect(window.points).toHaveText("527 / 500 · Not legal");
  });
});

test("an open list follows its catalogue on disk, and is fixed on save", async ({ open, game }) => {
  const settings = { "[muster]": { "editor.codeActionsOnSave": { "source.fixAll": "explicit" } } };
  const window = await open(game.folder, { settings });
  await window.waitForServer();
  await window.openOurs(LIST);
  await expect(window.editor).toContainText(/"bog-troll"\D*130/);

  game.replace(CATALOGUE, '"points": 130', '"points": 131');
  await expect(window.points).toHaveText("428 / 500 · Legal");
  await expect(window.editor).toContainText(/"bog-troll"\D*131/);

  await window.replace("15", '"16",');
  await window.press("Control+s");
  await expect.poll(() => game.read(LIST)).toContain('"models": 16 }');
});
