import { expect, test } from "@playwright/test";
import type { Host } from "../../src/install/host";
import { findTools } from "../../src/install/search";
import { fakeHost, LINUX, MACOS, WINDOWS } from "./fakeHost";

async function found(host: Host): Promise<string[]> {
  const programs = [];
  for await (const { program } of findTools(host)) programs.push(program);
  return programs;
}

test("Windows: the launcher and installs that PATH lacks, but not the Store's stub", async () => {
  const local = WINDOWS.env.LOCALAPPDATA;
  const usable = {
    "C:\\Windows\\py.exe": "launched",
    [`${local}\\Programs\\Python\\Python312\\python.exe`]: "for one user",
    "C:\\Program Files\\Python313\\python.exe": "for all users",
    "C:\\Users\\me\\.local\\bin\\uv.exe": "",
  };
  const host = fakeHost(WINDOWS, {
    ...usable,
    "C:\\Program Files\\Python313\\pythonw.exe": "without a console",
    "C:\\Program Files\\Python39\\python.exe": null,
    [`${local}\\Microsoft\\WindowsApps\\python.exe`]: null,
  });
  expect(await found(host)).toEqual(Object.keys(usable));
});

test("macOS: Homebrew's and python.org's, without running Apple's stub", async () => {
  const usable = {
    "/opt/homebrew/bin/python3.12": "homebrew",
    "/Library/Frameworks/Python.framework/Versions/3.13/bin/python3": "framework",
  };
  const host = fakeHost(MACOS, { ...usable, "/usr/bin/python3": null });
  expect(await found(host)).toEqual(Object.keys(usable));
  expect(host.ran.map(({ program }) => program)).not.toContain("/usr/bin/python3");
});

test("Linux: a newer Python beside an old default, once, and uv last", async () => {
  const host = fakeHost(LINUX, {
    "/usr/bin/uv": "",
    "/usr/bin/python3": null,
    "/usr/bin/python3.11": "/usr",
    "/usr/bin/python3.11-config": "not a Python",
    "/bin/python3.11": "/usr",
  });
  expect(await found(host)).toEqual(["/usr/bin/python3.11", "/usr/bin/uv"]);
  expect(host.ran.every(({ args }) => args[0] === "-I")).toBe(true);
});
