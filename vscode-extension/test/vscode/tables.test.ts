import { expect } from "@playwright/test";
import { button, choose, message } from "./commands";
import { test } from "./fixtures";
import { CATALOGUE } from "./workspace";

test("the preview offers only what makes a difference, and the rest as a table", async ({
  open,
  game,
}) => {
  const window = await open(game.folder);
  const { webview } = window;
  const boxes = webview.locator("label");
  async function read(...rows: string[]): Promise<void> {
    game.write("spring.csv", ["unit,categories,models,group,option,points", ...rows].join("\n"));
    await button(window, "Read the Table Again").click();
  }

  game.write("spring.csv", "unit,points\nBog Troll,7.5\n");
  await choose(window, "Apply Table", "spring.csv");
  await expect(webview).toContainText("7.5");
  await expect(boxes).toHaveCount(0);

  await read(
    "Mire Hags,monster,3,,,140",
    "Mire Hags,monster,6,,,280",
    "Mire Hags,,,Charms,Toad Stone,15",
  );
  await expect(boxes).toHaveText([/Add the rows/]);
  await boxes.click();
  await expect(webview.locator("section")).toContainText(/Mire Hags.*3.*140.*6.*280/s);
  await expect(webview.locator("section")).toContainText(/Toad Stone.*15/);
  await expect(button(window, "Save the Rest as a Table")).toHaveCount(0);
  await window.screenshot("new-unit");
  await boxes.click();
  await expect(button(window, "Apply")).toBeDisabled();

  await read("Bog Troll,,,,,135", "Marsh Reeve,,,,,7.5");
  await expect(boxes).toHaveText([/Apply the rows that are clear/]);
  await boxes.click();
  await expect(webview.locator("section")).toContainText("130 → 135");
  game.write("spring-rest.csv", "Mine");
  await button(window, "Save the Rest as a Table").click();
  await expect(window.editor).toContainText(/Marsh\sReeve/);
  await window.screenshot("rest");
  expect(game.read("spring-rest.csv")).toBe("Mine");
  expect(game.read("spring-rest-2.csv")).toMatch(/# why.*Marsh Reeve/s);
  expect(game.read("spring-rest-2.csv")).not.toContain("Bog Troll");
  await button(window, "Apply").click();
  await expect(message(window, "Left out 1 row")).toBeVisible();
  expect(game.read(CATALOGUE)).toContain('"points": 135');
});

test("a misspelt heading is marked on its own line", async ({ open, game }) => {
  game.write("muster.toml", 'tables = ["spring.csv"]');
  game.write("spring.csv", "# Spring\n\nunit,points\nBog Troll,130\n");
  const window = await open(game.folder);
  await window.showProblems();
  await window.openFile("spring.csv");
  await window.replace("points", "pionts");
  await expect(window.problems).toHaveText([/"pionts".*"points".*Ln 3,/]);
  await window.screenshot("misspelt-heading");
  await window.replace("pionts", "points");
  await expect(window.problems).toHaveCount(0);
});
