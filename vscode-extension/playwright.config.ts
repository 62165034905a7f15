import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

// The timeouts only bound a failure: every wait ends as soon as its condition holds.
export default defineConfig({
  workers: 1,
  timeout: 300_000,
  expect: { timeout: 60_000 },
  reporter: "list",
  use: {
    viewport: { width: 1340, height: 720 },
    actionTimeout: 60_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: execSync("command -v chromium || true", { encoding: "utf8" }).trim(),
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    },
  },
  projects: ["unit", "vscode", "bench"].map((name) => ({ name, testDir: `test/${name}` })),
});
