import { mkdtemp, realpath, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { test as base } from "@playwright/test";

export const EXTENSION = path.resolve(__dirname, "..");

export async function withScratch(use: (folder: string) => Promise<void>): Promise<void> {
  const folder = await realpath(await mkdtemp(path.join(tmpdir(), "muster-")));
  await use(folder);
  await rm(folder, { recursive: true, force: true, maxRetries: 10 });
}

export const test = base.extend<{ scratch: string; noNetwork: NodeJS.ProcessEnv }>({
  scratch: ({}, use) => withScratch(use),

  /** Variables that leave pip with one package index, which hangs up on every caller. */
  noNetwork: async ({}, use) => {
    const index = createServer((socket) => socket.destroy());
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
  },
});
