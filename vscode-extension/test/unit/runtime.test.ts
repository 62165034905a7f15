import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { findRuntime, NoPython, NoVisualCpp, pathEntry } from "../../src/runtime";
import { EXTENSION, test, VENV } from "../scratch";
import { Workspace } from "../vscode/workspace";

test("a package for another kind of computer has no Python", ({ scratch }) => {
  new Workspace(scratch).write("darwin-x64/bin/python", "");
  expect(findRuntime(scratch, "linux-x64")).toBeInstanceOf(NoPython);
});

test("Windows needs Microsoft's runtime", ({ scratch }) => {
  const disk = new Workspace(scratch);
  const python = disk.write("win32-arm64/python.exe", "");
  const find = () => findRuntime(scratch, "win32-arm64", disk.path("Windows"));
  expect(find()).toBeInstanceOf(NoVisualCpp);
  disk.write("Windows/System32/vcruntime140.dll", "");
  expect(find()).toMatchObject({ python });
});

test("VS Code's script for bash leaves Git Bash's PATH whole", () => {
  const script = path.join(
    EXTENSION,
    ".code-server/node_modules/code-server/lib/vscode/out",
    "vs/workbench/contrib/terminal/common/scripts/shellIntegration-bash.sh",
  );
  function pathInBash(commands: string, target: string): string {
    const { entry, when } = pathEntry(commands, target);
    const appended = { VSCODE_ENV_APPEND: `PATH=${entry.replaceAll(":", "\\x3a")}` };
    const env = { PATH: "/usr/bin:/bin", ...(when.applyAtShellIntegration ? appended : {}) };
    const command = '. "$0" >/dev/null; trap - DEBUG; echo "$PATH"';
    return execFileSync("bash", ["--norc", "-c", command, script], { env, encoding: "utf8" });
  }
  expect(pathInBash("/home/ext/commands", "linux-x64")).toContain("/bin:/home/ext/commands\n");
  expect(pathInBash("c:\\ext\\commands", "win32-x64")).toContain("/usr/bin:/bin\n");
});

test("the tests run on the versions that are packed", () => {
  const pins = readFileSync(path.join(EXTENSION, "scripts/wheels.txt"), "utf8").match(
    /^\S+==\S+/gm,
  );
  const listed = execFileSync(path.join(VENV, "pip"), ["list", "--format", "freeze"]);
  const installed = String(listed).toLowerCase().replaceAll("_", "-").split("\n");
  expect(pins?.filter((pin) => !installed.includes(pin))).toEqual([]);
});
