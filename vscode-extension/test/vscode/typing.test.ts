// Key by key, as a new user would, with each list of suggestions on screen before the next Tab.
import { expect } from "@playwright/test";
import { test } from "./fixtures";
import { CATALOGUE, LIST } from "./workspace";

test("New Catalogue, saved under its code", async ({ open, game }) => {
  const window = await open(game.folder);
  await window.run("Muster: New Catalogue");
  await expect(window.editor).toContainText("detachment_types");
  await window.fillIn("moor", "Moor Clans", "2", "spearmen", "Spearmen", "hero", "60");
  await window.fillIn("spear", "Spear", ["hero", "hero"], "1");

  await window.run("File: Save As");
  await expect(window.page.locator(".quick-input-box input")).toHaveValue(/new-muster-file\.json$/);
  await window.press("Escape");
  await expect(window.page.locator(".quick-input-widget")).toBeHidden();

  await window.press("Control+s");
  expect(await window.saveDialog()).toBe(game.path("moor.json"));
  await expect(window.page.getByRole("tab", { name: /\.json|Untitled/ })).toHaveText(["moor.json"]);
  await expect(window.language).toHaveText("Muster");
  expect(JSON.parse(game.read("moor.json"))).toEqual({
    code: "moor",
    name: "Moor Clans",
    version: "2",
    units: [{ code: "spearmen", name: "Spearmen", categories: ["hero"], points: 60 }],
    detachment_types: [{ code: "spear", name: "Spear", slots: [{ category: "hero", min: 1 }] }],
  });
});

test("New List ends among the units, which are offered", async ({ open, game }) => {
  const window = await open(game.folder);
  await window.run("Muster: New List for a Catalogue");
  await expect(window.editor).toContainText('"catalogue_version": "2026.1"');
  await window.fillIn("dusk/patrol", "Dawn patrol", "400");
  await expect(window.suggestions).toHaveText([/reeve/, /eel-spears/, /stilt/, /bog-troll/]);
  await window.screenshot("new-list");
  await window.accept("reeve");
  await expect(window.points).toHaveText("85 / 400 · Not legal");

  await window.type(",\n{");
  await window.accept("eel-spears");
  await expect(window.points).toHaveText("175 / 400 · Legal");

  await window.press("Control+s");
  expect(await window.saveDialog()).toBe(game.path("dusk-patrol.json"));
  await expect(window.page.getByRole("tab", { name: "dusk-patrol.json" })).toBeVisible();
  expect(game.read("dusk-patrol.json")).toBe(`{
  "id": "dusk/patrol",
  "name": "Dawn patrol",
  "catalogue": "fenland",
  "catalogue_version": "2026.1",
  "points_limit": 400,
  "detachments": [
    {
      "type": "warband",
      "units": [
        {"unit": "reeve"},
        {"unit": "eel-spears", "models": 10}
      ]
    }
  ]
}
`);
});

test("Tab takes the highlighted suggestion, and leaves a finished word alone", async ({
  open,
  game,
}) => {
  game.replace(CATALOGUE, '["monster"]', '["monster", "heavy-cavalry", "heavy-cavalry-lord"]');
  game.replace(CATALOGUE, '["leader"]', '["leader", "heavy-cavalry-lord"]');
  const window = await open(game.folder);
  const highlighted = window.suggestions.and(window.page.locator(".focused"));
  await window.openOurs(CATALOGUE);
  await window.select('"points": 130');
  await window.press("End", "ArrowDown", "End");

  /** Adds a unit with Tab alone, pressing any other keys while the suggestion is shown. */
  async function addUnit(code: string, typed: string, shown: string, ...keys: string[]) {
    await window.type(",\n{");
    await expect(highlighted).toContainText("unit");
    await window.press("Tab");
    await window.fillIn(code, code.toUpperCase());
    await window.page.keyboard.type(typed, { delay: 30 });
    await expect(highlighted.locator(".label-name")).toHaveText(shown);
    await window.press(...keys, "Tab");
    await window.fillIn("40");
  }

  await addUnit("begun", "tr", "troops");
  await addUnit("finished", "troops", "troops");
  await addUnit("shorter", "heavy-cavalry", "heavy-cavalry");
  await addUnit("chosen", "heavy-cavalry", "heavy-cavalry", "ArrowDown");
  await addUnit("new", "cavalry", "cavalry");
  await window.save();
  const { units } = JSON.parse(game.read(CATALOGUE)) as { units: object[] };
  expect(units.slice(-5)).toEqual(
    Object.entries({
      begun: "troops",
      finished: "troops",
      shorter: "heavy-cavalry",
      chosen: "heavy-cavalry-lord",
      new: "cavalry",
    }).map(([code, category]) => ({
      code,
      name: code.toUpperCase(),
      categories: [category],
      points: 40,
    })),
  );
});

test("every skeleton of a catalogue", async ({ open, game }) => {
  const before = game.read(CATALOGUE);
  const window = await open(game.folder);
  await window.openOurs(CATALOGUE);

  /** Types on from the end of the line that holds the text, or of one below it. */
  async function typeAfter(text: string, linesDown: number, keys: string): Promise<void> {
    await window.select(text);
    await window.press("End", ...Array<string>(linesDown).fill("ArrowDown"), "End");
    await window.type(keys);
  }

  await test.step("a unit, whose category is taken with Enter", async () => {
    await typeAfter('"points": 130', 1, ",\n{");
    await window.accept("unit");
    await window.fillIn("eel", "Eel");
    await window.type("tr");
    await window.accept("troops");
    await window.press("Tab");
    await window.fillIn("40");
  });

  await test.step("keys, and a group that the catalogue already has", async () => {
    await typeAfter('"points": 40', 0, ',\n"min_m');
    await window.accept("min_models");
    await window.fillIn("3");
    await window.type(',\n"max_m');
    await window.accept("max_models");
    await window.press("Tab");
    await window.type(',\n"opt');
    await window.accept("option_groups");
    await expect(window.suggestions).toHaveText([/option group/, /regalia/]);
    await window.screenshot("groups");
    await window.accept("regalia");
  });

  await test.step("a group and an option", async () => {
    await typeAfter('"points": 130', 0, ',\n"opt');
    await window.accept("option_groups");
    await window.accept("option group");
    await window.fillIn("reeve", "Reeve", "0", "2", "lan", "Lan", "3");
    await window.press("Escape");
    await typeAfter('"name": "Lan"', 0, ",\n{");
    await window.accept("option");
    await window.fillIn("club", "Club", "4");
  });

  await test.step("a detachment type and a slot", async () => {
    await typeAfter('"monster", "max": 1', 2, ",\n{");
    await window.accept("detachment type");
    await window.fillIn("war", "War", ["monster", "monster"], "2");
    await typeAfter('"monster", "min": 2', 0, ",\n{");
    await window.accept("slot");
    await window.fillIn(["troops", "troops"], "1");
  });

  await test.step("constraints, and keys whose values have choices", async () => {
    await typeAfter('"troops", "min": 1 }', 3, ',\n"con');
    await window.accept("constraints");
    await window.accept(/^count$/);
    await window.fillIn(["leader", "leader"], "2");
    await window.press("Escape");
    await typeAfter('"leader", "max": 2', 0, ",\n{");
    await window.accept("count for one unit");
    await window.fillIn(["eel", "eel"]);
    await window.type('3, "sc');
    await window.accept("scope");
    await window.accept("detachment");
    await window.press("Escape", "Escape");
    await typeAfter('"scope"', 0, ",\n{");
    await window.accept("points-share");
    await window.fillIn(["monster", "monster"], "60");
  });

  await window.save();
  await window.screenshot("skeletons");
  const expected = before
    .replace(
      '"points": 130\n    }',
      `"points": 130,
      "option_groups": [
        {
          "code": "reeve",
          "name": "Reeve",
          "min": 0,
          "max": 2,
          "options": [
            { "code": "lan", "name": "Lan", "points": 3 },
            { "code": "club", "name": "Club", "points": 4 }
          ]
        }
      ]
    },
    {
      "code": "eel",
      "name": "Eel",
      "categories": ["troops"],
      "points": 40,
      "min_models": 3,
      "max_models": 3,
      "option_groups": [
        {
          "code": "regalia",
          "name": "Regalia",
          "options": [
            { "code": "lantern", "name": "Wisp Lantern", "points": 12 }
          ]
        }
      ]
    }`,
    )
    .replace(
      /\n {2}\]\n\}\n$/,
      `,
    {
      "code": "war",
      "name": "War",
      "slots": [
        { "category": "monster", "min": 2 },
        { "category": "troops", "min": 1 }
      ]
    }
  ],
  "constraints": [
    { "type": "count", "category": "leader", "max": 2 },
    { "type": "count", "unit": "eel", "max": 3, "scope": "detachment" },
    { "type": "points-share", "category": "monster", "max_percent": 60 }
  ]
}
`,
    );
  expect(game.read(CATALOGUE)).toBe(expected);
});

test("a detachment, a selection's options, and an empty file", async ({ open, game }) => {
  game.replace(LIST, ', "options": { "lantern": 1 }', "");
  game.write("next.json", "");
  const window = await open(game.folder);
  await window.openOurs(LIST);
  await window.select('"reeve"');
  await window.press("ArrowRight");
  await window.type(', "op');
  await window.accept("options");
  await window.accept("lantern");
  await expect(window.points).toHaveText("427 / 500 · Legal");

  await window.press("Escape", "Control+End", "ArrowUp", "ArrowUp", "ArrowUp", "End");
  await window.type(",\n{");
  await window.accept("warband");
  await window.accept("bog-troll");
  await expect(window.points).toHaveText("557 / 500 · Not legal");
  await window.save();
  expect(game.read(LIST)).toContain(`    },
    {
      "type": "warband",
      "units": [
        { "unit": "bog-troll" }
      ]
    }
  ]`);

  await window.openFile("next.json");
  await window.type("fen");
  await window.accept("fenland");
  await expect(window.language).toHaveText("Muster");
  await window.fillIn("next", "Next", "300");
  await window.accept("reeve");
  await expect(window.points).toHaveText("85 / 300 · Not legal");
});

test("a hover's columns stand apart", async ({ open, game }) => {
  const window = await open(game.folder);
  await window.openOurs(LIST);
  await window.select("reeve");
  await window.run("Show or Focus Hover");
  const cell = window.page.locator(".monaco-hover td").first();
  await expect(cell).toContainText("The unit");
  expect(await cell.textContent()).toMatch(/\u2003/);
  await window.screenshot("hover");
});
