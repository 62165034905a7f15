import { expect } from "@playwright/test";
import { test } from "./fixtures";
import { CATALOGUE, LIST } from "./workspace";

const OURS = /comma is missing.*muster/;
const THEIRS = /Expected comma/;

test("a slip shows once, and keeps our quick fix", async ({ open, game }) => {
  game.replace(LIST, "500,", "500");
  const window = await open(game.folder);
  await window.showProblems();

  await test.step("ours while the file is closed, VS Code's while it is open", async () => {
    await expect(window.problems).toHaveText([OURS]);
    await window.openFile(LIST);
    await expect(window.problems).toHaveText([THEIRS]);
    await window.run("View: Close All Editors");
    await expect(window.problems).toHaveText([OURS]);
  });

  await test.step("the fix is offered at VS Code's squiggle, a line below ours", async () => {
    await window.openFile(LIST);
    await expect(window.problems).toHaveText([THEIRS]);
    await window.select("detachments");
    await window.applyQuickFix(/comma/i);
    await expect(window.problems).toHaveCount(0);
    await expect(window.points).toContainText("Legal");
  });
});

test("only what VS Code shows is left out", async ({ open, game }) => {
  const sound = game.read(LIST);
  const window = await open(game.folder);
  await window.waitForServer();
  await window.showProblems();
  await window.openFile(LIST);

  const cases: [string, string, RegExp[]][] = [
    ['"bog-troll" }', '"bog-troll", }', [/Trailing comma/]],
    ["500,", "500, // agreed", [/Comments are not permitted/]],
    ['"models": 5', '"models": 6, "models": 5', [/Duplicate object key/, /Duplicate object key/]],
    ["      ]\n", "", [THEIRS, THEIRS]],
    ['Patrol",', 'Patrol\\ud800",', [/surrogate.*muster/]],
    ["{", "\ufeff{", [/muster.*encoding/]],
  ];
  for (const [index, [old, slip, expected]] of cases.entries()) {
    // A fault of the same version that only we find proves that our diagnostics have arrived.
    const id = `bad id ${index}`;
    game.write(LIST, sound.replace(old, slip).replace("dawn-patrol", id));
    await expect(window.editor).toContainText(id);
    await expect(window.problems.filter({ hasText: "bad-id" })).toContainText(id);
    await expect(window.problems.filter({ hasNotText: "bad-id" })).toHaveText(expected);
  }
});

test("there is one outline, and the formatter and folding still work", async ({ open, game }) => {
  game.write(CATALOGUE, JSON.parse(game.read(CATALOGUE)) as object);
  const window = await open(game.folder, { settings: { "editor.formatOnSave": true } });
  const { page } = window;
  await window.waitForServer();
  await window.openFile(CATALOGUE);

  await window.run("Explorer: Focus on Outline View");
  const top = page.locator(".outline-tree .monaco-list-row[aria-level='1']");
  await expect(top.first()).toHaveText(/^code/);

  await window.openFile(CATALOGUE);
  // Nothing on screen tells when VS Code's formatter is ready, so save until it has run.
  await expect
    .poll(async () => {
      await window.press("Control+s");
      return game.read(CATALOGUE);
    })
    .toMatch(/^{\n\s+"code": "fenland",\n/);
  await window.run("Fold Level 2");
  await expect(window.editor).not.toContainText("Marsh Reeve");

  await window.quickOpen("#troll", "troll");
  await expect(window.editor).toContainText("Bog Troll");
  await expect(page.locator(".outline-tree .outline-group")).toHaveCount(0);
});

test("with VS Code's JSON support disabled, the outline is by unit", async ({ open, game }) => {
  const window = await open(game.folder);
  const { page } = window;
  await window.waitForServer();
  await window.run("Extensions: Show Built-in Extensions");
  await page.locator(".extensions-viewlet .suggest-input-container").click();
  await window.press("End");
  await window.type(" json-language-features");
  const extensions = page.locator(".extensions-viewlet .monaco-list-row:visible");
  await expect(extensions).toHaveText([/JSON Language Features/]);
  await extensions.click();
  const details = page.locator(".extension-editor");
  await details.getByText("Disable", { exact: true }).click();
  await details.getByText(/^(Reload Window|Restart Extensions)$/).click();

  await window.waitForServer(2);
  await window.openFile(CATALOGUE);
  await window.run("Explorer: Focus on Outline View");
  await expect(page.locator(".outline-tree .monaco-list-row").first()).toHaveText(/^reeve/);
});
