import { expect, test } from "@playwright/test";
import { isolatedEnv } from "../../src/isolation";

const LINUX = { platform: "linux", home: "/home/me" } as const;
const WINDOWS = { platform: "win32", home: "C:\\Users\\Me" } as const;

test("nothing that leads into the workspace is passed on", () => {
  const env = {
    PATH: "/home/me/game/.venv/bin::.:tools:/home/me/game:/home/me/game-tools:/usr/bin",
    PYTHONPATH: ".",
    VIRTUAL_ENV: "/home/me/game/.venv",
    https_proxy: "kept",
  };
  expect(isolatedEnv({ ...LINUX, env }, ["/home/me/game"])).toEqual({
    PATH: "/home/me/game-tools:/usr/bin",
    https_proxy: "kept",
  });
});

test("Windows ignores case in names and folders", () => {
  const env = { Path: "C:\\Game\\bin;D:\\Python;.", PythonPath: "C:\\Game", ProgramFiles: "C:\\P" };
  expect(isolatedEnv({ ...WINDOWS, env }, ["c:\\game"])).toEqual({
    PATH: "D:\\Python",
    PROGRAMFILES: "C:\\P",
  });
});

test("opening the home folder hides none of the user's tools", () => {
  const env = { PATH: "/home/me/.local/bin" };
  expect(isolatedEnv({ ...LINUX, env }, ["/home/me"])).toEqual(env);
});
