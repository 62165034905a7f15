import { chmodSync, existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { expect, type Locator } from "@playwright/test";
import { FROM_CHECKOUT, test } from "./fixtures";
import type { Window } from "./window";
import { CATALOGUE, Workspace } from "./workspace";

test.skip(FROM_CHECKOUT, "The command is part of the packed Python.");

const settings = { "terminal.integrated.gpuAcceleration": "off" };

async function openTerminal(window: Window): Promise<Locator> {
  await window.waitForServer();
  await window.run("Terminal: Create New Terminal");
  const screen = window.page.locator(".terminal-wrapper.active .xterm-rows");
  await expect(screen).toContainText(/[$#]/);
  return screen;
}

test("muster runs in the terminal, and imports nothing from the folder", async ({ open, game }) => {
  for (const module of ["muster/__main__", "muster/__init__", "msgspec", "sitecustomize"]) {
    game.write(`${module}.py`, `open(${JSON.stringify(game.path("ran"))}, "w")`);
  }
  const window = await open(game.folder, { settings, env: { PYTHONPATH: game.folder } });
  const screen = await openTerminal(window);
  await window.type('muster check; echo "status $?"\n');
  await expect(screen).toContainText("status 0");
  await window.type(`muster audit ${CATALOGUE}\n`);
  await expect(screen).toContainText("needs the OR-Tools solver");
  expect(existsSync(game.path("ran"))).toBe(false);
});

test("the programs get back an executable bit that they lost", async ({ open, game, shared }) => {
  const installed = path.join(shared, "extensions");
  const files = readdirSync(installed, { recursive: true, encoding: "utf8" });
  const programs = files.filter((name) => /\/(bin\/python|commands\/muster)$/.test(name));
  expect(programs).toHaveLength(2);
  for (const name of programs) chmodSync(path.join(installed, name), 0o644);
  const window = await open(game.folder, { settings });
  const screen = await openTerminal(window);
  await window.type('muster check; echo "status $?"\n');
  await expect(screen).toContainText("status 0");
});

test("the user's own muster comes first", async ({ open, game, scratch }) => {
  const own = new Workspace(path.join(scratch, "own"));
  own.write("muster", "#!/bin/sh\necho the one installed by hand\n", 0o755);
  const window = await open(game.folder, { settings, env: { PATH: `/usr/bin:${own.folder}` } });
  const screen = await openTerminal(window);
  await window.type("muster\n");
  await expect(screen).toContainText("the one installed by hand");
});
