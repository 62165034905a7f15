import { createHash } from "node:crypto";
import { mkdir, mkdtemp, readFile, rm, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import { namesIn } from "./host";

const READY = "ready";
const DAY = 24 * 60 * 60 * 1000;

/**
 * The folders of the private environments for one wheel.
 *
 * Every attempt gets a folder of its own, which counts only once it is marked ready. So windows
 * need no lock, and one that dies half-way leaves nothing that another could use or wait for.
 */
export class Store {
  private constructor(
    private readonly root: string,
    private readonly prefix: string,
  ) {}

  static async open(root: string, wheel: string): Promise<Store> {
    await mkdir(root, { recursive: true });
    const digest = createHash("sha256").update(await readFile(wheel));
    return new Store(root, `${digest.digest("hex").slice(0, 12)}-`);
  }

  create(): Promise<string> {
    return mkdtemp(path.join(this.root, this.prefix));
  }

  async ready(): Promise<string[]> {
    const folders = [];
    for (const name of (await namesIn(this.root)).sort()) {
      const folder = path.join(this.root, name);
      if (name.startsWith(this.prefix) && (await namesIn(folder)).includes(READY)) {
        folders.push(folder);
      }
    }
    return folders;
  }

  /** The mark's time is that of the last use. */
  markReady(folder: string): Promise<void> {
    return writeFile(path.join(folder, READY), new Date().toISOString());
  }

  /** What can't be removed now, such as a file that Windows holds open, waits for a sweep. */
  discard(folder: string): Promise<void> {
    return rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
  }

  /** The delays spare another window's install, and an older version that it still runs. */
  async sweep(): Promise<void> {
    for (const name of await namesIn(this.root)) {
      const folder = path.join(this.root, name);
      const unused = await daysSinceChange(path.join(folder, READY));
      const stale = unused === null ? ((await daysSinceChange(folder)) ?? 0) > 1 : unused > 30;
      if (stale) await this.discard(folder);
    }
  }
}

function daysSinceChange(file: string): Promise<number | null> {
  return stat(file).then(
    ({ mtimeMs }) => (Date.now() - mtimeMs) / DAY,
    () => null,
  );
}
