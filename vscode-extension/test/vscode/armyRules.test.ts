// Writing army rules key by key, while an open list follows.
import { expect } from "@playwright/test";
import { test } from "./fixtures";
import { CATALOGUE, LIST } from "./workspace";

const RULES = "rules.json";

test("army rules are written from skeletons, and judge a list unsaved", async ({ open, game }) => {
  game.write("muster.toml", `army_rules = ["${RULES}"]`);
  game.write(RULES, '{\n  "army_rules": []\n}\n');
  const window = await open(game.folder, { askForTrust: true });
  await expect(window.page.locator(".statusbar")).toContainText("Restricted Mode");
  await window.openOurs(LIST);
  await expect(window.points).toHaveText("427 / 500 · Legal");
  await window.showProblems();
  await window.openOurs(RULES);

  await test.step("a skeleton, whose code is completed", async () => {
    await window.select("]");
    await window.press("ArrowLeft");
    await window.type("{");
    await window.accept("one for each 1,000 points");
    await window.fillIn(["mon", "monster"]);
    await expect(window.editor).toContainText('["monster"]');
    await window.fillIn("1", "600");
    await expect(window.problems).toHaveText([
      /at most 1 for each full 600 points, so 0 at 500; this army has 1\./,
    ]);
  });

  await test.step("a rule typed by hand, with a slip and its fix", async () => {
    // At a machine's speed, VS Code leaves the brace unclosed.
    await window.page.keyboard.type(",\n{", { delay: 200 });
    await expect(window.suggestions.first()).toContainText("at most so many");
    await window.type('"');
    await expect(window.suggestions.first()).toContainText("units");
    await window.type("uni");
    await window.accept("units");
    await expect(window.suggestions).toHaveText([/reeve/, /eel-spears/, /stilt/, /bog-troll/]);
    await window.type('"reve"');
    await window.press("Escape", "End", "ArrowLeft");
    await window.type(', "max": 1');
    await window.press("Escape");
    await expect(window.problems).toHaveText([
      /this list can't be checked/,
      /has the unit "reve"; did you mean "reeve"\?/,
    ]);
    await window.select("reve");
    await window.applyQuickFix('Change "reve" to "reeve"');
    await expect(window.problems).toHaveText([/so 0 at 500/]);
  });

  await test.step("a brace between keys brings no skeleton", async () => {
    await window.select('"max"');
    await window.press("ArrowLeft");
    await window.type("{");
    await expect(window.problems.last()).toContainText("syntax");
    await window.press("Control+Space");
    await expect(window.page.locator(".suggest-widget.visible")).toContainText("No suggestions");
    await window.press("Escape", "Backspace");
    await expect(window.problems).toHaveText([/so 0 at 500/]);
  });

  await test.step("hover, definition and rename", async () => {
    await window.select("reeve");
    await window.run("Show or Focus Hover");
    await expect(window.page.locator(".monaco-editor .monaco-hover:visible")).toContainText(
      "Marsh Reeve: at most 1.",
    );
    await window.press("Escape", "Escape");
    await window.save();
    await window.press("F12");
    await expect(window.page.locator(".tab.active")).toContainText(CATALOGUE);
    // The catalogue opens as JSON, and has no rename until it has changed its language.
    await expect(async () => {
      await window.press("F2");
      await expect(window.page.locator(".rename-box input")).toBeFocused({
        timeout: 3000,
      });
    }).toPass({ timeout: 30_000 });
    await window.type("warden\n");
    await expect.poll(() => game.read(RULES)).toContain("warden");
  });

  expect(game.read(RULES)).toBe(`{
  "army_rules": [
    {
      "categories": ["monster"],
      "max": 1,
      "per_points": 600
    },
    {"units": ["warden"], "max": 1}
  ]
}
`);
  await window.openOurs(LIST);
  await expect(window.points).toHaveText("427 / 500 · Not legal");
});
