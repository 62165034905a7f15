// From opening a folder in a fresh profile to the first diagnostic on screen. Prints Markdown.
import { execFileSync } from "node:child_process";
import path from "node:path";
import type { Browser } from "@playwright/test";
import { test } from "../scratch";
import { CodeServer, installExtension } from "../vscode/codeServer";
import { SETTINGS } from "../vscode/fixtures";
import { CATALOGUE, Workspace } from "../vscode/workspace";
import { median, writeRealShape } from "./games";

const ROUNDS = 15;
/** Just enough for the JSON support to find the fault. Without it, only Muster does. */
const SCHEMA = { properties: { units: { items: { properties: { points: { minimum: 0 } } } } } };

/** Every run is a first run: the profile, the installed extension and the browser are new. */
async function millisecondsToFirstDiagnostic(
  browser: Browser,
  profile: Workspace,
  { folder, file }: { folder: string; file: string },
  withMuster: boolean,
): Promise<number> {
  const schemas = withMuster ? [] : [{ fileMatch: ["*.json"], schema: SCHEMA }];
  profile.write("User/settings.json", { ...SETTINGS, "json.schemas": schemas });
  const extensions = profile.path("extensions");
  if (withMuster) installExtension("muster.vsix", profile.folder, extensions);
  execFileSync("sync"); // Or the installation would still be going to disk during the start.
  const server = new CodeServer(profile.folder, extensions, false, {});
  const page = await browser.newPage();
  try {
    const url = new URL(await server.url);
    url.searchParams.set("folder", folder);
    const payload = [["openFile", `vscode-remote://${url.host}${file}`]];
    url.searchParams.set("payload", JSON.stringify(payload));
    await page.goto(url.href, { waitUntil: "commit" });
    // The page's own clock starts as it is opened, and this is tried on every frame.
    const shown = await page.waitForFunction(
      () => document.querySelector(".squiggly-error, .squiggly-warning") && performance.now(),
    );
    return Number(await shown.jsonValue());
  } finally {
    await page.close();
    await server.stop();
  }
}

function withFault(workspace: Workspace, name: string) {
  workspace.write(name, workspace.read(name).replace(/"points": \d+/, '"points": -1'));
  return { folder: workspace.folder, file: workspace.path(name) };
}

function realShape(workspace: Workspace) {
  const [first = ""] = writeRealShape(workspace, 51);
  return withFault(workspace, first);
}

test("start", async ({ browser, scratch }) => {
  test.slow();
  const fresh = (name: string) => new Workspace(path.join(scratch, name));
  const games = {
    "One small catalogue": withFault(fresh("small").withGame(), CATALOGUE),
    "The real shape": realShape(fresh("real")),
  };
  console.log("\n### Opening a folder in VS Code, to the first diagnostic, in ms\n");
  console.log("| Folder | Muster | JSON support | Muster's speed | In the very first run |");
  console.log("|---|---|---|---|---|");
  let runs = 0;
  for (const [name, game] of Object.entries(games)) {
    const time = (withMuster: boolean) =>
      millisecondsToFirstDiagnostic(browser, fresh(String(runs++)), game, withMuster);
    const [ours, theirs]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      ours.push(await time(true));
      theirs.push(await time(false));
    }
    const ratio = (rounds: number) =>
      `${(median(theirs.slice(0, rounds)) / median(ours.slice(0, rounds))).toFixed(2)}×`;
    const times = [ours, theirs].map((column) => median(column).toFixed(0));
    console.log(`| ${[name, ...times, ratio(ROUNDS), ratio(1)].join(" | ")} |`);
  }
});
