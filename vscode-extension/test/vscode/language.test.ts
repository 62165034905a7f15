import { expect } from "@playwright/test";
import { VENV } from "../scratch";
import { test } from "./fixtures";
import { CATALOGUE, LIST } from "./workspace";

test("a slip gets our message alone, and other JSON keeps VS Code's", async ({ open, game }) => {
  const sound = game.read(LIST);
  game.write("shop.json", '{"name": "shop", "stock": [{"units": 1, "code": x, "version": 3}]}');
  const window = await open(game.folder);
  await window.showProblems();
  await window.openOurs(LIST);

  const conflict = '<<<<<<< ours\n  "points_limit": 500,\n=======\n"points_limit": 600,\n>>>>>>> b';
  const slips: [string, string, RegExp][] = [
    ['"bog-troll"', "bog-troll", /quotes.*muster/],
    ['  "points_limit": 500,', conflict, /conflict.*muster/],
    ["500,", "500", /comma is missing.*muster/],
  ];
  for (const [old, slip, expected] of slips) {
    game.write(LIST, sound.replace(old, slip));
    await expect(window.problems).toHaveText([expected]);
    await window.screenshot(`slip-${slip.length}`);
  }
  await window.select("500");
  await window.applyQuickFix(/comma/i);
  await expect(window.problems).toHaveCount(0);

  await window.openFile("shop.json");
  await expect(window.problems).toHaveText([/Value expected/]);
  await expect(window.language).toHaveText("JSON");
});

test("the language follows the content, unless it was picked by hand", async ({ open, game }) => {
  game.write("shop.json", '{"name": "shop"}');
  game.write("wrapped.json", `[${game.read(LIST)}]`);
  game.write("cut.json", '{"code": "cut", "units": [{"code": "a", "name": "A", "points": 1}, {"co');
  const window = await open(game.folder);
  await window.openOurs("cut.json");
  await window.openOurs("wrapped.json");
  await window.press("Control+a");
  await window.page.keyboard.insertText('{"name": "shop", "scripts": {}, "private": true}');
  await expect(window.language).toHaveText("JSON");
  await window.run("View: Revert and Close Editor");

  await window.openOurs(LIST);
  await test.step("a change to files.associations is no choice of language", async () => {
    game.write(".vscode/settings.json", { "files.associations": { "*.json": "jsonc" } });
    await window.openFile("shop.json");
    await expect(window.language).toHaveText("JSON with Comments");
    await window.openOurs(LIST);
    game.write(".vscode/settings.json", { "files.associations": { "*.roster": "yaml" } });
    await window.openFile("shop.json");
    await expect(window.language).toHaveText("JSON");
    await window.openOurs(LIST);
    await expect(window.points).toHaveText("427 / 500 · Legal");
  });

  await window.run("Change Language Mode");
  await window.type("json");
  await window.picks.filter({ hasText: /^JSON\s*\(json\)/ }).click();
  await expect(window.language).toHaveText("JSON");
  await window.replace("15", "16");
  await window.run("Muster: Restart Server");
  await window.waitForServer(2);
  // Had the list been switched back, that would have happened before this file's turn.
  await window.openOurs(CATALOGUE);
  await window.openFile(LIST);
  await expect(window.editor).toContainText("dawn-patrol");
  await expect(window.language).toHaveText("JSON");

  await window.save();
  await window.run("Developer: Reload Window");
  await window.waitForServer(3);
  await window.openOurs(CATALOGUE);
  await window.openFile(LIST);
  await expect(window.editor).toContainText("dawn-patrol");
  await expect(window.language).toHaveText("JSON");
});

test("formatting, folding, colours and an outline by unit", async ({ open, game }) => {
  const data = JSON.parse(game.read(CATALOGUE)) as object;
  game.write(CATALOGUE, data);
  game.replace(LIST, '{ "unit": "bog-troll" }', '{"unit":"bog-troll"}');
  const list = game.read(LIST);
  const window = await open(game.folder, { settings: { "editor.tabSize": 2 } });
  const { page } = window;

  await window.openOurs(LIST);
  await window.select('{"unit":"bog-troll"}');
  await window.run("Format Selection");
  await expect(window.editor).toContainText(/"unit":\s"bog-troll"/);
  await window.save();
  expect(game.read(LIST)).toBe(
    list.replace('{"unit":"bog-troll"}', '{\n          "unit": "bog-troll"\n        }'),
  );

  await window.openOurs(CATALOGUE);
  await window.run("Format Document");
  await expect(window.editor).toContainText(/"code":\s"fenland"/);
  await window.save();
  expect(game.read(CATALOGUE)).toBe(JSON.stringify(data, null, 2));

  const colour = (text: string) =>
    window.editor.getByText(text).evaluate((word) => getComputedStyle(word).color);
  await expect.poll(async () => (await colour('"version"')) === (await colour("2026"))).toBe(false);

  await window.run("Explorer: Focus on Outline View");
  const outline = page.locator(".outline-tree .monaco-list-row");
  await expect(outline).toHaveText([/^reeve/, /^eel-spears/, /^stilt/, /^bog-troll/, /^warband/]);
  await window.screenshot("outline");

  await window.openOurs(CATALOGUE);
  await window.run("Fold Level 2");
  await expect(window.editor).not.toContainText("Marsh Reeve");
  await window.quickOpen("#troll", "troll");
  await expect(window.editor).toContainText("Bog Troll");
});

test("a file that is open at the start is checked, then followed or let go", async ({
  open,
  game,
}) => {
  const window = await open(game.folder, { settings: { "muster.server.path": "tools/server" } });
  await window.openFile(LIST);
  const heard = () => game.read("heard.txt").match(/didClose|(?<=languageId":")\w+/g) ?? [];
  const serveWith = async (script: string) => {
    game.write("heard.txt", "");
    game.write("tools/server", `#!/bin/sh\ntee "${game.path("heard.txt")}" | ${script}\n`, 0o755);
    await window.run("Muster: Restart Server");
  };

  await window.replace("bog-troll", "bog-trol");
  await serveWith(`"${VENV}/muster-lsp"`);
  await expect(window.language).toHaveText("Muster");
  await expect(window.squiggles).toHaveCount(1);
  await window.type("l");
  await expect(window.points).toHaveText("427 / 500 · Legal");
  expect(heard()).toEqual(["json", "muster"]);

  await window.save();
  game.write("tools/server", "#!/bin/sh\nexit 1\n");
  await window.run("Muster: Restart Server");
  await expect(window.language).toHaveText("JSON");
  // This server reports nothing, and meanwhile the file stops being ours.
  const answer = JSON.stringify({ id: 0, result: { capabilities: { textDocumentSync: 2 } } });
  await serveWith(`{
    grep -qm1 Content-Length; printf 'Content-Length: ${answer.length}\\r\\n\\r\\n%s' '${answer}'
    until grep -q didOpen "${game.path("heard.txt")}"; do sleep 0.01; done
    echo '{"name": "shop", "private": true, "scripts": {}}' >"${game.path(LIST)}"; cat >/dev/null
  }`);
  await expect.poll(() => heard().at(-1)).toBe("didClose");
  await expect(window.language).toHaveText("JSON");
});

test("a command that starts the server finds the open list", async ({ open, game }) => {
  const window = await open(game.folder, { settings: { "muster.server.path": "tools/server" } });
  await window.openFile(LIST);
  await expect(window.messages).toHaveCount(1);
  game.write("tools/server", `#!/bin/sh\nexec "${VENV}/muster-lsp"\n`, 0o755);
  await window.run("Muster: Show List as a Sheet");
  await expect(window.webview).toContainText("Bog Troll");
});
