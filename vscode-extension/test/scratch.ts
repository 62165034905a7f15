import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { test as base } from "@playwright/test";

export const EXTENSION = path.resolve(__dirname, "..");
export const VENV = path.join(EXTENSION, "../.venv/bin");

export async function withScratch(use: (folder: string) => Promise<void>): Promise<void> {
  const folder = await realpath(await mkdtemp(path.join(tmpdir(), "muster-")));
  await use(folder);
  await rm(folder, { recursive: true, force: true, maxRetries: 10 });
}

export const test = base.extend<{ scratch: string }>({
  scratch: ({}, use) => withScratch(use),
});
