import { expect } from "@playwright/test";
import { findRuntime, NoPython, NoVisualCpp } from "../../src/runtime";
import { test } from "../scratch";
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
