import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import path from "node:path";
import { EXTENSION, VENV } from "../scratch";
import type { Workspace } from "../vscode/workspace";

const WRITE_REAL_SHAPE =
  "import pathlib, sys; from tests.support.workloads import write_real_shape; " +
  "write_real_shape(pathlib.Path(sys.argv[1]), int(sys.argv[2]))";

/** Fills the workspace with a published game in the real shape, and gives its catalogues' names. */
export function writeRealShape(workspace: Workspace, catalogues: number): string[] {
  const command = ["-c", WRITE_REAL_SHAPE, workspace.folder, String(catalogues)];
  execFileSync(path.join(VENV, "python"), command, { cwd: path.dirname(EXTENSION) });
  return readdirSync(workspace.published().path("catalogues")).map((name) => `catalogues/${name}`);
}

export const median = (times: number[]) =>
  times.toSorted((a, b) => a - b)[times.length >> 1] ?? NaN;
