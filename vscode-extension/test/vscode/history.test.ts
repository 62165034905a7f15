// Changes to several files: what is saved, and how it is taken back.
import { expect } from "@playwright/test";
import { button, choose, message, tabs, undo, unsaved } from "./commands";
import { test } from "./fixtures";
import type { Window } from "./window";
import { CATALOGUE, LIST, type Workspace } from "./workspace";

const WINTER = "winter.json";

/** Adds a second catalogue, and a table for both. Gives the Bog Troll's saved price in each. */
function withTwoCatalogues(game: Workspace): () => string {
  game.write(WINTER, game.read(CATALOGUE).replace('"fenland"', '"winter"'));
  game.write("prices.csv", "catalogue,unit,points\n*,Bog Troll,135\n");
  return () => [CATALOGUE, WINTER].map((name) => /\b13\d\b/.exec(game.read(name))?.[0]).join();
}

async function applyPrices(window: Window): Promise<void> {
  await choose(window, "Apply Table", "prices.csv");
  await button(window, "Apply").click();
  await expect(message(window, "Changed 2 values")).toBeVisible();
}

const press = (window: Window, name: string) =>
  window.messages.getByRole("button", { name, exact: true }).click();

test("closed files are changed, and changed back, with no tab", async ({ open, game }) => {
  const prices = withTwoCatalogues(game);
  const window = await open(game.folder);
  await applyPrices(window);
  expect(prices()).toBe("135,135");
  await undo(window, () => prices() === "130,130");
  await press(window, "Redo");
  await expect.poll(prices).toBe("135,135");
  await expect(tabs(window)).toHaveCount(0);

  await test.step("in another file, Ctrl+Z is that file's again", async () => {
    await window.openOurs(LIST);
    await window.replace("15", "9");
    await window.press("Control+z", "Control+z");
    await expect(window.points).toHaveText("432 / 500 · Legal");
    await window.press("Control+z");
    await expect(unsaved(window)).toHaveCount(0);
    expect(prices()).toBe("135,135");
  });

  await test.step("a file that was edited since is not written over", async () => {
    game.replace(WINTER, "135", "137");
    await window.run("Muster: Undo the Last Change to Files");
    await expect(message(window, "winter.json has been edited meanwhile")).toBeVisible();
    expect(prices()).toBe("135,137");
    game.replace(WINTER, "137", "135");
  });

  await test.step("a file that was opened since, and a new server, make no difference", async () => {
    await window.openOurs(WINTER);
    await window.run("Muster: Restart Server");
    await window.waitForServer(2);
    await window.run("Muster: Undo the Last Change to Files");
    await expect.poll(prices).toBe("130,130");
    await expect(unsaved(window)).toHaveCount(0);
  });
});

test("a job saves no other edits, and typing is never taken for its undo", async ({
  open,
  game,
}) => {
  const prices = withTwoCatalogues(game);
  const window = await open(game.folder);
  await window.openOurs(WINTER);
  await applyPrices(window);

  await test.step("one price is typed back, and a slip after it is undone", async () => {
    await window.select("135");
    await window.page.keyboard.insertText("130");
    await window.press("Control+End", "Enter", "Control+z");
    await window.save();
    expect(prices()).toBe("135,130");
  });

  await test.step("a bump leaves an edited list unsaved, and says so", async () => {
    await window.openOurs(LIST);
    await window.replace("Dawn Patrol", "Half-typed");
    await choose(window, "Bump Catalogue Version", CATALOGUE);
    await expect.poll(() => game.read(CATALOGUE)).toContain("2026.2");
    await expect(message(window, /not saved.*dawn-patrol\.json/)).toBeVisible();
    await window.screenshot("bump-unsaved");
    expect(game.read(LIST)).toMatch(/Dawn Patrol.*2026\.1/s);
    await press(window, "Save");
    await expect.poll(() => game.read(LIST)).toMatch(/Half-typed.*2026\.2/s);
  });
});

test("with files.refactoring.autoSave off, nothing is saved", async ({ open, game }) => {
  const prices = withTwoCatalogues(game);
  const window = await open(game.folder, { settings: { "files.refactoring.autoSave": false } });
  await applyPrices(window);
  await expect(unsaved(window)).toHaveCount(2);
  expect(prices()).toBe("130,130");
});

test("a rename reaches a list that has no name yet, and doesn't ask for one", async ({
  open,
  game,
}) => {
  const window = await open(game.folder);
  await window.openOurs(CATALOGUE);
  await window.run("View: New Editor Group to the Right");
  await window.run("Muster: New List for a Catalogue");
  await expect(window.editor).toContainText("catalogue_version");
  await window.press("Escape", "Control+a", "Delete");
  await window.page.keyboard.insertText(JSON.stringify(JSON.parse(game.read(LIST))));
  await expect(window.points).toHaveText("427 / 500 · Legal");
  const untitled = window.page.locator(".monaco-editor[data-uri^=untitled] .view-lines");

  await window.press("Control+1");
  await window.select("reeve");
  await window.press("F2");
  await expect(window.page.locator(".rename-input")).toBeFocused();
  await window.type("warden\n");
  await expect(untitled).toContainText("warden");
  await expect.poll(() => game.read(LIST) + game.read(CATALOGUE)).not.toContain('"reeve"');
  await expect(unsaved(window)).toHaveText([/Untitled/]);
  await expect(window.page.locator(".quick-input-widget")).toBeHidden();

  await window.press("Control+z");
  await expect(untitled).toContainText("reeve");
  await expect.poll(() => game.read(LIST) + game.read(CATALOGUE)).not.toContain("warden");
});
