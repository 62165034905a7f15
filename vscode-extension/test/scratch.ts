import { mkdtemp, realpath, rm } from "node:fs/promises";
import { createServer, type RequestListener } from "node:http";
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

/** Gives variables that leave pip with one package index, which answers as it is told to. */
async function withIndex(answer: RequestListener, use: (env: NodeJS.ProcessEnv) => Promise<void>) {
  const index = createServer(answer);
  await new Promise<void>((resolve) => index.listen(0, "127.0.0.1", resolve));
  const { port } = index.address() as { port: number };
  await use({
    PIP_CONFIG_FILE: "/dev/null",
    PIP_INDEX_URL: `http://127.0.0.1:${port}/`,
    PIP_EXTRA_INDEX_URL: "",
    PIP_FIND_LINKS: "",
    PIP_NO_INDEX: "",
  });
  index.close();
}

export const test = base.extend<{
  scratch: string;
  noNetwork: NodeJS.ProcessEnv;
  busyIndex: NodeJS.ProcessEnv;
}>({
  scratch: ({}, use) => withScratch(use),
  noNetwork: ({}, use) => withIndex(({ socket }) => socket.destroy(), use),
  busyIndex: ({}, use) => withIndex((_, response) => response.writeHead(503).end(), use),
});
