import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { tell } from "../advice";
import { log, messageOf } from "../log";
import { requests } from "../protocol";
import type { Server } from "../server";
import { activeStatus } from "../statusBar";
import { ChangesPreview } from "./changesPreview";
import { newCatalogue, newList, saveNewFile } from "./newFiles";
import { pickCatalogue } from "./picking";
import { carryOut } from "./proposals";
import { SheetPreview } from "./sheetPreview";
import { applyTable, exportTable } from "./tables";

export function registerCommands(server: Server): vscode.Disposable {
  const changes = new ChangesPreview();
  const sheet = new SheetPreview(server);

  const register = (name: string, command: () => Promise<void>) =>
    vscode.commands.registerCommand(`muster.${name}`, () =>
      command().catch((error: unknown) => tell("Error", messageOf(error))),
    );

  const withServer = (name: string, command: (client: LanguageClient) => Promise<void>) =>
    register(name, async () => {
      const client = await server.start();
      if (client) await command(client);
    });

  /** The active file if it is of a kind that suits, else a catalogue that the user picks. */
  async function target(client: LanguageClient, kinds: string[], question: string) {
    const document = vscode.window.activeTextEditor?.document;
    const status = await activeStatus(server);
    return document && status && kinds.includes(status.kind)
      ? client.code2ProtocolConverter.asUri(document.uri)
      : (await pickCatalogue(client, question))?.uri;
  }

  return vscode.Disposable.from(
    changes,
    sheet,
    withServer("newCatalogue", newCatalogue),
    withServer("newList", newList),
    register("saveNewFile", () => saveNewFile(server)),
    withServer("showSheet", () => sheet.show()),
    withServer("exportTable", exportTable),
    withServer("applyTable", applyTable),
    withServer("bumpVersion", async (client) => {
      const uri = await target(client, ["catalogue"], "Which catalogue gets a new version?");
      if (!uri) return;
      await vscode.window.showTextDocument(client.protocol2CodeConverter.asUri(uri));
      await carryOut(client, await client.sendRequest(requests.bumpVersion, { uri }));
    }),
    withServer("showChanges", async (client) => {
      const uri = await target(client, ["catalogue", "list"], "Show which catalogue's changes?");
      if (uri) await changes.show((await client.sendRequest(requests.changes, { uri })).markdown);
    }),
    register("restart", () => server.restart()),
    vscode.commands.registerCommand("muster.showLog", () => log.show()),
  );
}
