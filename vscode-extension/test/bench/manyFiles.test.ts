// From the click or key that starts a change to 45 files, until the last is saved. Prints Markdown.
import { statSync } from "node:fs";
import { expect } from "@playwright/test";
import { button, choose, dialog, tabs, unsaved } from "../vscode/commands";
import { test } from "../vscode/fixtures";
import { Workspace } from "../vscode/workspace";
import { median, writeRealShape } from "./games";

const FILES = 45;
const ROUNDS = 3;

interface Catalogue {
  units: { option_groups: { code: string; options: { name: string; points: number }[] }[] }[];
}

/** The prices of the items that all the armies share, by name. */
function commonItems(text: string): [string, number][] {
  const groups = (JSON.parse(text) as Catalogue).units.flatMap((unit) => unit.option_groups);
  const options = groups.flatMap(({ code, options }) => (code.startsWith("common") ? options : []));
  return [...new Map(options.map(({ name, points }) => [name, points]))];
}

test("many files", async ({ open, scratch }) => {
  const game = new Workspace(`${scratch}/real`);
  const names = writeRealShape(game, FILES);
  const [first = ""] = names;
  const texts = () => names.map((name) => game.read(name));
  const before = texts();
  const items = commonItems(game.read(first)).slice(0, 100);
  const rows = items.map(([name, points]) => `${name},${points + 1}`);
  game.write("prices.csv", ["option,points", ...rows].join("\n"));
  const window = await open(game.folder);
  const { page } = window;
  await window.openOurs(first);

  async function untilSaved(start: () => Promise<void>): Promise<number> {
    const started = Date.now();
    await start();
    const times = () => names.map((name) => statSync(game.path(name)).ctimeMs - started);
    await expect.poll(() => Math.min(...times()), { timeout: 120_000 }).toBeGreaterThan(0);
    await expect(unsaved(window)).toHaveCount(0);
    return Math.max(...times());
  }

  const results = new Map<string, number[]>();
  async function time(job: string, start: () => Promise<void>): Promise<void> {
    const done = await untilSaved(start);
    await window.messages.getByRole("button", { name: "Undo" }).waitFor();
    const undone = await untilSaved(() => window.press("Control+z"));
    await expect(tabs(window)).toHaveCount(1);
    results.set(job, [...(results.get(job) ?? []), done]);
    results.set(`${job}, undone`, [...(results.get(`${job}, undone`) ?? []), undone]);
  }

  const [item = "", price = 0] = items[0] ?? [];
  for (let round = 0; round < ROUNDS; round++) {
    await choose(window, "Apply Table", "prices.csv");
    await expect(window.webview.locator("section")).toHaveCount(FILES);
    await time("A table of 100 prices", () => button(window, "Apply").click());
    expect(texts()).toEqual(before);
  }
  for (let round = 0; round < ROUNDS; round++) {
    await window.run("Notifications: Clear All Notifications");
    await window.select(`"${item}"`);
    await window.press("ArrowDown", "End", "Control+Shift+ArrowLeft");
    await page.keyboard.insertText(String(price + 1 + round));
    await window.offerQuickFix(/of the project/);
    await time("One price, in all its copies", () => window.press("Enter"));
    expect(texts().slice(1)).toEqual(before.slice(1));
    await window.press("Control+z");
    await window.save();
  }

  await window.run("Search: Replace in Files");
  await page.locator(".search-view .search-container textarea").fill(`"${item}"`);
  await page.locator(".search-view .replace-container textarea").fill('"Renamed"');
  await expect(page.locator(".search-view .messages")).toContainText(`in ${FILES} files`);
  await page
    .locator(".search-view")
    .getByRole("button", { name: /^Replace All \(/ })
    .first()
    .click();
  const confirm = dialog(window).getByRole("button", { name: "Replace" });
  await confirm.waitFor();
  const peer = await untilSaved(() => confirm.click());

  console.log(`\n### Changing ${FILES} real-shaped files in VS Code, until saved, in ms\n`);
  console.log(
    "| Job | Muster | Replace in Files, for one name | Times faster |\n|---|---|---|---|",
  );
  for (const [job, times] of results) {
    const ours = median(times);
    console.log(
      `| ${job} | ${ours.toFixed(0)} | ${peer.toFixed(0)} | ${(peer / ours).toFixed(1)} |`,
    );
  }
});
