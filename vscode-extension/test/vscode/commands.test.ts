import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { EXTENSION, VENV } from "../scratch";
import { button, choose, dialog, message, undo, unsaved } from "./commands";
import { test } from "./fixtures";
import { CATALOGUE, LIST, Workspace } from "./workspace";

test("bumps, copies and renames are saved, and so is undoing them", async ({ open, game }) => {
  game.replace(CATALOGUE, '"points": 130', '"points": 140');
  const before = game.read(CATALOGUE);
  const list = game.read(LIST);
  const isAsBefore = () => game.read(CATALOGUE) === before && game.read(LIST) === list;
  function addTightLists(letters: string): void {
    for (const name of letters) {
      game.write(`lists/${name}.json`, list.replace("dawn-patrol", name).replace("500", "430"));
    }
  }
  addTightLists("abcd");
  const winter = JSON.parse(before.replace('"fenland"', '"winter"')) as { units: object[] };
  winter.units.push({ ...winter.units[0], code: "steward", name: "Steward" });
  game.write("winter.json", JSON.stringify(winter, null, 2));
  const window = await open(game.folder);
  await window.showProblems();
  await expect(window.problems.filter({ hasText: "version-not-bumped" })).toHaveCount(1);
  await window.press("Control+j");
  await window.openOurs(LIST);

  await test.step("the changes of all catalogues", async () => {
    await choose(window, "Show Changes Since the Baseline", "All changed catalogues");
    await expect(window.webview).toContainText(/130\D+140/);
    await expect(window.webview).toContainText("winter");
    await window.screenshot("changes");
    await window.run("View: Close Editor");
  });

  function expectBumped(): void {
    expect(game.read(CATALOGUE)).toContain('"version": "2026.2"');
    expect(game.read(LIST)).toContain('"catalogue_version": "2026.2"');
  }

  await test.step("the command names each list that it left", async () => {
    await choose(window, "Bump Catalogue Version", "All changed catalogues");
    await expect(dialog(window)).toContainText(/a\.json.*b\.json.*c\.json.*d\.json/s);
    expectBumped();
    await window.screenshot("bump");
    await dialog(window).getByRole("button", { name: "OK" }).click();
    await undo(window, isAsBefore);
  });

  await test.step("so does the quick fix, however many there are", async () => {
    addTightLists("efghijk");
    await window.openOurs(CATALOGUE);
    await window.select("2026.1");
    await window.applyQuickFix("Bump the version");
    const report = window.page.locator(".monaco-editor[data-uri^='muster-report'] .view-lines");
    await expect(report.getByText(/Left\slists\/[a-k]\.json/)).toHaveCount(11);
    expectBumped();
    await window.screenshot("bump-report");
    await undo(window, isAsBefore);
  });

  await test.step("a rename", async () => {
    await window.select("reeve");
    await window.press("F2");
    await expect(window.page.locator(".rename-input")).toBeFocused();
    await window.type("warden\n");
    await expect.poll(() => game.read(LIST)).toContain("warden");
    await expect(unsaved(window)).toHaveCount(0);
    await undo(window, isAsBefore);
  });

  await test.step("copies in a single file", async () => {
    const repriced = () => game.read("winter.json").split('"points": 17').length - 1;
    await window.openOurs("winter.json");
    await window.replace("12", "17");
    await window.applyQuickFix("Make the same change");
    await expect.poll(repriced).toBe(2);
    await window.offerQuickFix(/of the project/);
    await window.press("Escape");
    await undo(window, () => repriced() === 1);
  });
});

test("export a table, then preview, apply and undo its changes", async ({ open, game }) => {
  const before = game.read(CATALOGUE);
  const winter = before.replace('"fenland"', '"winter"').replaceAll("\n", "\r\n");
  game.write("winter.json", winter);
  const isAsBefore = () => game.read(CATALOGUE) === before && game.read("winter.json") === winter;
  const window = await open(game.folder);
  const { webview } = window;
  await window.openOurs(CATALOGUE);

  await choose(window, "Export Table", "All catalogues");
  expect(await window.saveDialog(game.path("points.csv"))).toBe(game.path("points.xlsx"));
  await expect(window.messages).toContainText([/ to points\.csv/]);
  game.write("points.csv", game.read("points.csv").replaceAll(",130,", ",135,"));

  await test.step("the preview names each change, and can be discarded", async () => {
    await choose(window, "Apply Table", "points.csv");
    await expect(webview.locator("section")).toHaveText([/Bog Troll.*130 → 135/, /winter\.json/]);
    await window.screenshot("apply-table");
    await button(window, "Discard").click();
    await expect(window.page.locator(".tab")).toHaveCount(1);
    expect(isAsBefore()).toBe(true);
  });

  await test.step("open and closed files are saved, and so are the undo and the redo", async () => {
    await choose(window, "Apply Table", "points.csv");
    await button(window, "Apply").click();
    await expect(window.messages).toContainText(["Changed 2 values in 2 files."]);
    expect(game.read(CATALOGUE)).toBe(before.replace("130", "135"));
    expect(game.read("winter.json")).toBe(winter.replace("130", "135"));
    await window.screenshot("applied-table");
    await undo(window, isAsBefore);
    await window.press("Control+y");
    await expect.poll(() => game.read("winter.json")).toContain("135");
    await expect.poll(() => game.read(CATALOGUE)).toContain("135");
    await undo(window, isAsBefore);
  });

  await test.step("an unticked file is neither changed nor counted", async () => {
    await choose(window, "Apply Table", "points.csv");
    await webview.getByLabel("winter.json").click();
    await expect(webview.locator("h1")).toContainText("1 value in 1 file");
    await button(window, "Apply").click();
    await expect(window.messages).toContainText(["Changed 1 value in 1 file."]);
    expect([game.read(CATALOGUE), game.read("winter.json")]).toEqual([
      before.replace("130", "135"),
      winter,
    ]);
    await undo(window, isAsBefore);
  });

  await test.step("what changed while the preview was open is shown first", async () => {
    await choose(window, "Apply Table", "points.csv");
    await expect(webview).toContainText("130 → 135");
    game.write("points.csv", game.read("points.csv").replaceAll(",135,", ",150,"));
    await button(window, "Apply").click();
    await expect(webview).toContainText(/Look again.*130 → 150/s);
    expect(isAsBefore()).toBe(true);
    await button(window, "Discard").click();
  });

  await test.step("an export asks before it replaces edits that weren't applied", async () => {
    await choose(window, "Export Table", "All catalogues");
    await window.saveDialog(game.path("points.csv"));
    // VS Code asks first, about any file that exists.
    await expect(window.page.getByText("points.csv already exists")).toBeVisible();
    await window.press("Enter");
    await expect(dialog(window)).toContainText("points.csv has edits that haven't been applied");
    await window.screenshot("export-asks");
    expect(game.read("points.csv")).toContain(",150,");
    await dialog(window).getByRole("button", { name: "Replace It" }).click();
    await expect.poll(() => game.read("points.csv")).not.toContain(",150,");
  });
});

test("a game starts from the template, and grows by tables", async ({ open, scratch }) => {
  const game = new Workspace(path.join(scratch, "new game"));
  game.write("notes.md", "");
  const window = await open(game.folder);
  const { webview } = window;
  const exists = (name: string) => existsSync(game.path(name));

  await choose(window, "New Catalogue from Table", "Start from a template");
  expect(await window.saveDialog()).toBe(game.path("game.csv"));
  await expect(window.editor).toContainText("Spearmen");
  await expect(window.messages).toContainText(["Put your own units in this table"]);
  await window.screenshot("template");
  await window.run("Notifications: Clear All Notifications");
  await window.replace("Captain,hero,,,,60", "Captain,hero,,,,65");

  async function start(): Promise<void> {
    await choose(window, "New Catalogue from Table", "game.csv");
    await expect(webview).toContainText(/Captain.*65/);
    await expect(webview.getByRole("checkbox")).toHaveCount(0);
    await window.screenshot("new-catalogue");
    await button(window, "Apply").click();
    await expect(window.editor).toContainText('"name": "My Army"');
    await expect(window.language).toHaveText("Muster");
    await expect(message(window, "Changed")).toBeVisible();
  }

  await test.step("an undo takes the new file away", async () => {
    await start();
    await undo(window, () => !exists("my-army.json"));
    await start();
  });

  await test.step("rows that match nothing can be added, and undone in one step", async () => {
    const before = game.read("my-army.json");
    const rows = ["My Army,Captain,,70", "My Army,Archers,troops,40", "Raiders,Chief,hero,80"];
    game.write("more.csv", ["catalogue,unit,categories,points", ...rows].join("\n"));
    await choose(window, "Apply Table", "more.csv");
    await expect(webview).toContainText(/more\.csv, row 3: .*Archers/);
    await expect(button(window, "Apply")).toBeDisabled();
    await window.screenshot("table-refused");
    await webview.getByLabel("Add the rows that match nothing").click();
    await expect(webview.locator("section")).toHaveText([
      /65 → 70.*Archers|Archers.*65 → 70/,
      /Chief/,
    ]);
    await button(window, "Apply").click();
    await expect(message(window, /Changed .*2 files/)).toBeVisible();
    expect(game.read("my-army.json")).toContain("Archers");
    expect(game.read("raiders.json")).toContain("Chief");
    await undo(window, () => game.read("my-army.json") === before && !exists("raiders.json"));
  });
});

test("a season's update goes through as a price list and a table", async ({ open, scratch }) => {
  const folder = path.join(scratch, "season");
  const season = (action: string) =>
    execFileSync(path.join(VENV, "python"), ["-m", "tests.support.season", action, folder], {
      cwd: path.join(EXTENSION, ".."),
      encoding: "utf8",
    });
  const count = () => JSON.parse(season("count")) as { share: number; wrong: string[] };
  season("write");
  const window = await open(folder);

  async function apply(picture: string): Promise<void> {
    await expect(window.webview.locator("section").first()).toBeAttached();
    await window.screenshot(picture);
    await button(window, "Apply").click();
    await expect(message(window, /Changed \d/)).toBeVisible();
  }

  await choose(window, "Apply Table", "prices.txt");
  await window.webview.getByLabel("Apply the rows that are clear").click();
  await apply("season-price-list");
  await choose(window, "Apply Table", "changes.csv");
  await apply("season-table");
  const { share, wrong } = count();
  expect(wrong).toEqual([]);
  expect(share).toBeGreaterThanOrEqual(0.95);

  await choose(window, "Bump Catalogue Version", "All changed catalogues");
  await expect(window.page.getByText(/Bumped\s14\scatalogues/).first()).toBeVisible();
  await window.screenshot("season-bump");
  await expect(unsaved(window)).toHaveCount(0);
});

test("the walkthrough leads through the sample game, with no git", async ({ open, scratch }) => {
  const home = new Workspace(path.join(scratch, "home"));
  const empty = new Workspace(path.join(scratch, "empty"));
  empty.write("notes.md", "");
  const window = await open(empty.folder, { env: { HOME: home.folder, PATH: "" } });
  const { page } = window;
  const step = async (title: string, action: string) => {
    await page.locator(".tab", { hasText: /Walkthrough|Welcome/ }).click();
    await page.locator(".getting-started-step .step-title", { hasText: title }).click();
    await window.screenshot(`walkthrough-${title}`);
    await page.locator(".getting-started-step.expanded").getByText(action, { exact: true }).click();
  };
  await page.goto(new URL("/?ew=true", page.url()).href); // A window with no folder.
  await page.locator(".monaco-workbench .statusbar").waitFor();
  await window.run("Welcome: Open Walkthrough");
  await window.picks.filter({ hasText: "Get Started with Muster" }).click();
  await step("Open the sample game", "Open the Sample Game");
  await page.waitForEvent("load");
  const sample = new Workspace(home.path("Muster sample game"));

  await step("Mend a fault", "Open the List");
  await expect(window.squiggles).toHaveCount(1);
  await window.select("pikmen");
  await window.applyQuickFix("pikemen");
  await expect(window.points).toHaveText("270 / 300 · Legal");
  await window.save();

  await step("Change a price", "Apply Table");
  await window.picks.filter({ hasText: "prices.csv" }).click();
  const preview = page
    .frameLocator("iframe.webview[src*='muster.muster']")
    .frameLocator("#active-frame");
  await expect(preview.locator("body")).toContainText("Ogre Blade on Captain, 75 → 70");
  await window.screenshot("walkthrough-preview");
  await preview.getByRole("button", { name: "Apply" }).click();
  await expect.poll(() => sample.read("highpass.json")).toContain('"points": 135');
  await window.screenshot("walkthrough-applied");

  await window.openOurs("published/highpass-1.0.json"); // Which is never offered for a bump.
  await step("Bump the version", "Bump Catalogue Version");
  await expect(dialog(window)).toContainText("avalanche.json");
  await window.screenshot("walkthrough-bumped");
  expect(sample.read("highpass.json")).toContain('"version": "1.1"');
  expect(sample.read("lists/first-frost.json")).toMatch(/"1\.1".*"pikemen"/s);
});

test("a list's sheet follows edits to it and to its catalogue, and survives a reload", async ({
  open,
  game,
}) => {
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

  await window.save();
  await window.openOurs(CATALOGUE);
  await window.run("Developer: Reload Window");
  await window.page.waitForEvent("load");
  game.replace(CATALOGUE, '"points": 170', '"points": 180');
  await expect(window.webview).toContainText("517");

  await test.step("also when both are closed, and no diagnostic changes", async () => {
    await window.run("View: Close All Editors in Group");
    await expect(window.editor).toHaveCount(0);
    for (const name of ["Dusk", "Noon", "Moon"]) {
      game.write(LIST, game.read(LIST).replace(/\w+ Patrol/, `${name} Patrol`));
      await expect(window.webview).toContainText(`${name} Patrol`);
    }
  });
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
