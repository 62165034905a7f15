import { existsSync, readlinkSync, realpathSync, renameSync } from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { VENV } from "../scratch";
import { test } from "./fixtures";
import { CATALOGUE, LIST, Workspace } from "./workspace";

const SERVER = path.join(VENV, "muster-lsp");
const IDLE = "the server stays off";

test("other JSON starts nothing; a command does", async ({ open, scratch, storage }) => {
  const site = new Workspace(path.join(scratch, "site"));
  site.write("shop.json", '{"name": "shop", "stock": {"units": 1, "code": 2, "version": 3}}');
  const window = await open(site.folder);
  await window.waitForLog(IDLE);
  await window.openFile("shop.json");
  await window.replace("2", "x");
  await expect(window.squiggles).not.toHaveCount(0);
  expect(window.log().trim().split("\n")).toHaveLength(1);
  expect(existsSync(storage)).toBe(false);

  await window.run("Muster: New List for a Catalogue");
  await window.waitForServer();
  await expect(window.messages).toContainText(["There is no catalogue"]);
  await window.messages.getByRole("button", { name: "New Catalogue" }).click();
  await expect(window.page.locator(".monaco-editor.focused[data-uri^=untitled]")).toBeVisible();
  await expect(window.editor).toContainText('"detachment_types"');
  await window.screenshot("new-catalogue");
});

test("the first catalogue to be typed starts the server", async ({ open, scratch }) => {
  const empty = new Workspace(path.join(scratch, "empty"));
  empty.write("draft.json", "");
  const window = await open(empty.folder);
  await window.waitForLog(IDLE);
  await window.showProblems();
  await window.openFile("draft.json");
  await window.type('{"detachment_types": []}');
  await expect(window.problems.filter({ hasText: "missing-key" })).not.toHaveCount(0);
});

test("a folder of catalogues that is moved in starts the server", async ({
  open,
  game,
  scratch,
}) => {
  const empty = new Workspace(path.join(scratch, "empty"));
  empty.write("notes.txt", "");
  const window = await open(empty.folder);
  await window.waitForLog(IDLE);
  renameSync(game.folder, empty.path("fenland"));
  await window.waitForServer();
});

test("each folder of a multi-root workspace has its own catalogue", async ({
  open,
  game,
  scratch,
}) => {
  const winter = new Workspace(path.join(scratch, "winter")).withGame();
  winter.replace(CATALOGUE, '"points": 85', '"points": 95');
  winter.replace(CATALOGUE, "2026.1", "2027.1");
  winter.replace(LIST, "2026.1", "2027.1");
  const folders = [{ path: game.folder }, { path: winter.folder }];
  const window = await open(new Workspace(scratch).write("both.code-workspace", { folders }));
  await window.waitForServer();

  await window.quickOpen("dawn-patrol", "fenland");
  await expect(window.points).toHaveText("427 / 500 · Legal");
  await window.quickOpen("dawn-patrol", "winter");
  await expect(window.points).toHaveText("437 / 500 · Legal");

  await window.run("Muster: New List for a Catalogue");
  await expect(window.picks).toHaveText([/Fenland Levies/, /Fenland Levies/]);
  await window.screenshot("pick-catalogue");
  await window.picks.filter({ hasText: "2027.1" }).click();
  await expect(window.page.locator(".monaco-editor.focused[data-uri^=untitled]")).toBeVisible();
  await expect(window.editor).toContainText('"catalogue_version": "2027.1"');
});

const CLUB_RULES = `
from muster import Violation

class Cap:
    def check(self, army, catalogue, costing):
        if costing.total > 400 // (army.points_limit != 50):
            yield Violation("constraint", "Too dear for the club.")

CONSTRAINTS = [Cap()]
`;

test("a folder's own constraints hold, for lists whose catalogue is in another", async ({
  open,
  game,
  scratch,
}) => {
  const club = new Workspace(path.join(scratch, "club"));
  club.write("entry.json", game.read(LIST));
  club.write("rules.py", CLUB_RULES);
  club.write(".vscode/settings.json", { "muster.constraints": "${workspaceFolder}/rules.py" });
  const folders = [{ path: game.folder }, { path: club.folder }];
  const window = await open(new Workspace(scratch).write("both.code-workspace", { folders }));
  await window.showProblems();
  await window.openOurs("dawn-patrol.json");
  await expect(window.points).toHaveText("427 / 500 · Legal");
  await window.openOurs("entry.json");
  await expect(window.points).toHaveText("427 / 500 · Not legal");
  await expect(window.problems).toHaveText([/Too dear for the club/]);

  await test.step("a failure lasts as long as the text that causes it", async () => {
    await window.replace("500", "50");
    await expect(window.points).toHaveText("427 / 50 · Can't be checked");
    await expect(window.problems.filter({ hasText: "ZeroDivisionError" })).toHaveCount(1);
    await window.type("0");
    await expect(window.points).toHaveText("427 / 500 · Not legal");
    await expect(window.problems).toHaveText([/Too dear for the club/]);
  });

  await test.step("a file that doesn't load gives no verdict", async () => {
    club.write("rules.py", "def (");
    await expect(window.problems).toHaveText([/SyntaxError/]);
    await expect(window.points).toHaveText("427 / 500 · Can't be checked");
  });
});

test("tables are checked as they are typed, whatever is wrong beside them", async ({
  open,
  game,
}) => {
  game.write("muster.toml", 'tables = ["points/*", "gone.csv"]');
  game.write("points/empty.csv", "");
  game.write("points/spring.csv", "unit,points,colour\nBog Troll,130,green\n");
  game.write("points/leaflet.txt", "Bog Troll ........ 130 pts\n");
  const window = await open(game.folder);
  const problem = (text: string | RegExp) => window.problems.filter({ hasText: text });
  await window.showProblems();
  for (const text of [/gone\.csv.*bad-configuration/, "unreadable-table", /colour.*ignored/]) {
    await expect(problem(text)).toHaveCount(1);
  }

  await window.openFile("spring.csv");
  await window.replace("Troll", "Trol");
  await expect(problem("table-unmatched")).toHaveCount(1);
  await window.applyQuickFix(/Bog Troll/);
  await expect(window.editor).toContainText(/Bog\sTroll,130/);
  await expect(problem("table-unmatched")).toHaveCount(0);

  await test.step("a new row is added to its catalogue", async () => {
    await window.press("Control+a");
    await window.type("unit,points,categories\nMire Hag,40,monster");
    await window.applyQuickFix(/Add it as/);
    await expect(window.messages).toContainText([`Changed ${CATALOGUE}.`]);
    expect(game.read(CATALOGUE)).toContain("Mire Hag");
    await expect(problem("table-unmatched")).toHaveCount(0);
  });

  await window.openFile("leaflet.txt");
  await window.replace("130", "95");
  await expect(problem(/leaflet\.txt says 95/)).toHaveCount(1);
  await window.run("View: Revert and Close Editor");
  await expect(problem("table-mismatch")).toHaveCount(0);
});

test("Restricted Mode says that own constraints are off", async ({ open, game }) => {
  game.write("rules.py", CLUB_RULES);
  game.write(".vscode/settings.json", '{\n  // Ours\n  "muster.constraints": "rules.py",\n}');
  const window = await open(game.folder, { askForTrust: true });
  await expect(window.messages).toContainText([/constraints .* are off in Restricted Mode/]);
  await window.openOurs(LIST);
  await expect(window.points).toHaveText("427 / 500 · Legal · Own constraints are off");
  await window.screenshot("constraints-off");
  await window.run("Workspaces: Manage Workspace Trust");
  await window.page.getByRole("button", { name: "Trust", exact: true }).click();
  await window.openOurs(LIST);
  await expect(window.points).toHaveText("427 / 500 · Not legal");
});

test("an untrusted workspace is checked, but none of its code runs", async ({
  open,
  game,
  scratch,
  storage,
}) => {
  const ran = game.path("ran");
  for (const module of ["muster_lsp", "venv", "pip", "ensurepip", "json", "sitecustomize"]) {
    game.write(`${module}.py`, `open(${JSON.stringify(ran)}, "a")`);
  }
  for (const program of ["bin/python3", "bin/server"]) {
    game.write(program, `#!/bin/sh\necho $$ >"${ran}"\nexec "${SERVER}"\n`, 0o755);
  }
  // The folder, the workspace file and the user's settings each name a file in the workspace.
  const constraints = { "muster.constraints": game.path("venv.py") };
  game.write(".vscode/settings.json", constraints);
  const target = new Workspace(scratch).write("club.code-workspace", {
    folders: [{ path: game.folder }],
    settings: { ...constraints, "muster.server.path": "${workspaceFolder}/bin/server" },
  });
  const settings = { "muster.constraints": "${workspaceFolder}/venv.py" };
  game.replace(LIST, "bog-troll", "bog-trol");
  const env = { PYTHONPATH: game.folder, PATH: `${game.path("bin")}:${process.env.PATH ?? ""}` };

  const window = await open(target, { askForTrust: true, env, settings });
  await expect(window.page.locator(".statusbar")).toContainText("Restricted Mode");
  await window.waitForServer();
  await window.showProblems();
  await expect(window.problems).toHaveText([/unknown-unit/]);
  expect(existsSync(ran)).toBe(false);
  expect(window.log()).not.toMatch(/--(folder-)?constraints/);

  await test.step("once trusted, it chooses the server, which still runs elsewhere", async () => {
    await window.run("Workspaces: Manage Workspace Trust");
    await window.page.getByRole("button", { name: "Trust", exact: true }).click();
    await expect.poll(() => existsSync(ran) && game.read("ran")).toMatch(/^\d+\n/);
    expect(readlinkSync(`/proc/${game.read("ran").trim()}/cwd`)).toBe(realpathSync(storage));
  });
});
