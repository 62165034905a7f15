import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { EXTENSION } from "../scratch";

export const CATALOGUE = "fenland.json";
export const LIST = "lists/dawn-patrol.json";

/** A folder for VS Code to open. */
export class Workspace {
  constructor(readonly folder: string) {
    mkdirSync(folder, { recursive: true });
  }

  /** Fills it with the sample game, published on a main line. */
  withGame(): this {
    cpSync(path.join(EXTENSION, "../tests/editors/project"), this.folder, { recursive: true });
    return this.published();
  }

  /** Commits its files to the main line of a new repository. */
  published(): this {
    const git = (...args: string[]) =>
      execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@invalid", ...args], {
        cwd: this.folder,
        env: { PATH: process.env.PATH },
      });
    git("-c", "init.defaultBranch=main", "init", "--quiet");
    git("add", ".");
    git("commit", "--quiet", "--message=Publish");
    return this;
  }

  path(name: string): string {
    return path.join(this.folder, name);
  }

  read(name: string): string {
    return readFileSync(this.path(name), "utf8");
  }

  write(name: string, content: string | object, mode?: number): string {
    const file = this.path(name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content), { mode });
    return file;
  }

  replace(name: string, old: string, replacement: string): void {
    this.write(name, this.read(name).replace(old, replacement));
  }
}
