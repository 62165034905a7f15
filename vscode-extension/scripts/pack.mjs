// Packs muster.vsix, with a wheel of this checkout's server in it. Needs only Node.js and Python.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import process from "node:process";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const WINDOWS = process.platform === "win32";

function findPython() {
  const names = [process.env.PYTHON, WINDOWS && "py", "python3", "python"].filter(Boolean);
  const probe = ["-c", "import sys, ensurepip; assert sys.version_info >= (3, 11)"];
  const python = names.find((name) => spawnSync(name, probe).status === 0);
  if (python) return python;
  process.stderr.write(
    "Packing needs Python 3.11 or later (on Debian and Ubuntu, with python3-venv). " +
      "Put it on PATH, or name it in the variable PYTHON.\n",
  );
  process.exit(1);
}

/** In a throw-away environment, because the system's Python may have no pip. */
function buildWheel() {
  const run = (program, ...args) => execFileSync(program, args, { stdio: "inherit" });
  const systemPython = findPython();
  const environment = mkdtempSync(path.join(tmpdir(), "muster-"));
  try {
    run(systemPython, "-m", "venv", environment);
    rmSync("bundled", { recursive: true, force: true });
    const python = path.join(environment, WINDOWS ? "Scripts/python.exe" : "bin/python");
    run(python, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "bundled", "..");
  } finally {
    rmSync(environment, { recursive: true, force: true });
  }
}

/** Gives the files that went into the bundle. */
async function bundle() {
  const { metafile } = await build({
    entryPoints: ["src/extension.ts"],
    outfile: "dist/extension.js",
    bundle: true,
    minify: true,
    keepNames: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
    // jsonc-parser's main file loads its parts in a way that a bundler can't follow.
    mainFields: ["module", "main"],
    metafile: true,
    logLevel: "warning",
  });
  return Object.keys(metafile.inputs);
}

function writeLicences(bundledFiles) {
  const packageOf = (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [];
  const licences = [...new Set(bundledFiles.flatMap(packageOf))].sort().flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => /^licen[cs]e/i.test(name))
      .map((name) => `==> ${folder} <==\n${readFileSync(path.join(folder, name), "utf8")}`),
  );
  writeFileSync("dist/third-party-licences.txt", licences.join("\n"));
}

buildWheel();
writeLicences(await bundle());
await createVSIX({
  packagePath: "muster.vsix",
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
