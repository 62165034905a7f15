import { expect } from "@playwright/test";
import { test } from "./fixtures";
import { CATALOGUE, LIST } from "./workspace";

test("from a fresh profile to a finished edit", { tag: "@screenshot" }, async ({ open, game }) => {
  const window = await open(game.folder);
  const { page, editor, problems, squiggles } = window;

  await window.waitForServer();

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
    await expect(editor).toContainText(/at\sleast\s357/);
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

test("rename, remedies, copies and formatting", async ({ open, game }) => {
  game.write("muster.toml", `tables = ["*.csv"]\n[expect]\n"${LIST}" = { rules = [] }\n`);
  game.write("prices.csv", "\uFEFFunit,points,notes\nreeve,85,reeve\n");
  const options = ["a", "b", "c", "d", "e"].map((code) => ({ code, name: code, points: 25 }));
  const units = ["ann", "bea", "cy", "di"].map((code) => ({
    ...{ code, name: code, categories: ["hero"], points: 40 },
    option_groups: [{ code: "items", name: "Items", options }],
  }));
  const band = { code: "band", name: "Band", slots: [{ category: "hero" }] };
  const moor = { code: "moor", name: "Moor", version: "1", units, detachment_types: [band] };
  const settings = { "editor.defaultFormatter": "vscode.typescript-language-features" };
  const window = await open(game.folder, { settings });
  const { page, editor } = window;

  async function rename(code: string, replacement: string): Promise<void> {
    await window.select(code);
    await window.press("F2");
    const input = page.locator(".rename-box input");
    await expect(input).toBeFocused();
    await input.fill(replacement);
    await window.press("Enter");
    await expect.poll(() => game.read(LIST)).toContain(`"unit": "${replacement}"`);
    await expect.poll(() => game.read(CATALOGUE)).toContain(`"code": "${replacement}"`);
    await expect.poll(() => game.read("prices.csv")).toContain(`\n${replacement},85,reeve\n`);
    await expect(page.locator(".tab.dirty")).toHaveText([/Untitled/]);
    await expect(page.getByRole("textbox", { name: "Save As" })).toBeHidden();
  }

  await test.step("a rename goes from an unsaved list to the saved files, and back", async () => {
    await window.run("Muster: New List for a Catalogue");
    await expect(editor).toContainText("catalogue_version");
    await window.fillIn("dusk", "Dusk", "400");
    await window.accept("reeve");
    await rename("reeve", "warden");
    await window.openOurs(CATALOGUE);
    await rename("warden", "bailiff");
    await page.getByRole("tab", { name: "Untitled" }).click();
    await expect(editor).toContainText('"bailiff"');
    await expect(window.points).toContainText("85 / 400");
    await window.run("View: Revert and Close Editor");
  });

  await test.step("a list under [expect] has remedies, or says that it has none", async () => {
    await window.openOurs(LIST);
    await window.replace("500", "420");
    await window.select('"dawn-patrol"');
    await window.applyQuickFix(/419 of 420/);
    await expect(window.points).toHaveText("419 / 420 · Legal");
    await window.replace("420", "9");
    await window.select('"dawn-patrol"');
    await window.applyQuickFix("no single edit");
    await expect(window.messages.filter({ hasText: "no single edit" })).toHaveCount(1);
    await window.run("Notifications: Clear All Notifications");
  });

  await test.step("Format Document works beside another default formatter", async () => {
    game.write("moor.json", moor);
    await window.openOurs("moor.json");
    await window.run("Format Document");
    await expect(page.locator(".tab.active.dirty")).toHaveCount(1);
    await window.save();
    expect(game.read("moor.json")).toMatch(/^\{\n +"code": "moor",\n/);
  });

  await test.step("the first quick fix repeats an edit in the other copies", async () => {
    await window.replace("25", "20");
    await expect(page.locator(".editor-instance .squiggly-info")).not.toHaveCount(0);
    await window.applyQuickFix("Make the same change in 3 other copies");
    await expect.poll(() => game.read("moor.json").match(/"points": 20/g)).toHaveLength(4);
  });
});
