// Packs the extension. Needs only Node.js and Python, and fetches the rest into build/.
//
//   pack.mjs             muster.vsix, for this machine
//   pack.mjs TARGET…     muster-TARGET.vsix; "universal" carries no Python
//   pack.mjs all         the six targets and "universal"
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const WINDOWS = process.platform === "win32";
const HOST = `${process.platform}-${process.arch}`;
const UNIVERSAL = "universal";
const TARGETS = ["win32", "darwin", "linux"].flatMap((os) => [`${os}-x64`, `${os}-arm64`]);
const CONTENTS = ["package.json", "README.md", "icon.png", "language", "walkthrough", "dist"];

const run = (program, ...args) => execFileSync(program, args, { stdio: "inherit" });

function fail(message) {
  process.stderr.write(`${message}\n`);
  process.exit(1);
}

function findPython() {
  const names = [process.env.PYTHON, WINDOWS && "py", "python3", "python"].filter(Boolean);
  const probe = ["-c", "import sys, ensurepip; assert sys.version_info >= (3, 11)"];
  return (
    names.find((name) => spawnSync(name, probe).status === 0) ??
    fail(
      "Packing needs Python 3.11 or later (on Debian and Ubuntu, with python3-venv). " +
        "Put it on PATH, or name it in the variable PYTHON.",
    )
  );
}

/** Gives a Python that has what runtime.py needs. */
function installTools() {
  const python = path.resolve("build/tools", WINDOWS ? "Scripts/python.exe" : "bin/python");
  if (!existsSync(python)) run(findPython(), "-m", "venv", "build/tools");
  run(python, "-m", "pip", "install", "--quiet", "--requirement", "scripts/requirements.txt");
  return python;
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

/** Leaves the package's contents in build/TARGET. */
async function pack(target, file) {
  const folder = path.join("build", target);
  rmSync(folder, { recursive: true, force: true });
  for (const name of CONTENTS) cpSync(name, path.join(folder, name), { recursive: true });
  writeFileSync(path.join(folder, ".vscodeignore"), ".vscodeignore\n");
  if (target !== UNIVERSAL) {
    run(installTools(), "scripts/runtime.py", target, HOST, path.join(folder, target));
  }
  await createVSIX({
    cwd: folder,
    packagePath: path.resolve(file),
    target: target === UNIVERSAL ? undefined : target,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
    // The search for secrets would spend a minute on Python's standard library.
    allowPackageAllSecrets: true,
    allowPackageEnvFile: true,
  });
}

const known = [...TARGETS, UNIVERSAL];
const asked = process.argv.slice(2).flatMap((name) => (name === "all" ? known : name));
const unknown = asked.find((name) => !known.includes(name));
if (unknown) fail(`${unknown} is not a target. They are: ${known.join(", ")}.`);

writeLicences(await bundle());
for (const target of asked) await pack(target, `muster-${target}.vsix`);
if (!asked.length) await pack(TARGETS.includes(HOST) ? HOST : UNIVERSAL, "muster.vsix");
