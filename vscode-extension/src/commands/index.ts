import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { tell } from "../advice";
import { log, messageOf } from "../log";
import type { Server } from "../server";
import { carryOut, carryOutFix } from "./edits";
import { newCatalogue, newList, saveNewFile } from "./newFiles";
import { pickCatalogue } from "./picking";
import { provideReports, showChanges } from "./reports";
import { requests } from "./requests";
import { openSample, resumeWalkthrough } from "./sample";
import { saveUndoAndRedo } from "./saving";
import { SheetPreview } from "./sheetPreview";
import { applyTable, exportTable, newCatalogueFromTable } from "./tables";

const ALL_CHANGED = "All changed catalogues";

export function registerCommands(
  server: Server,
  context: vscode.ExtensionContext,
): vscode.Disposable {
  const sheet = new SheetPreview(server, context.workspaceState);
  const template = vscode.Uri.joinPath(context.extensionUri, "walkthrough/template.csv");
  void resumeWalkthrough(context);

  const register = (name: string, command: (argument: never) => Promise<void>) =>
    vscode.commands.registerCommand(`muster.${name}`, (argument: never) =>
      command(argument).catch((error: unknown) => tell("Error", messageOf(error))),
    );

  const withServer = (
    name: string,
    command: (client: LanguageClient, argument: never) => Promise<void>,
  ) =>
    register(name, async (argument) => {
      const client = await server.start();
      if (client) await command(client, argument);
    });

  return vscode.Disposable.from(
    sheet,
    provideReports(),
    saveUndoAndRedo(),
    withServer("newCatalogue", newCatalogue),
    withServer("newCatalogueFromTable", (client) => newCatalogueFromTable(client, template)),
    withServer("newList", newList),
    register("saveNewFile", () => saveNewFile(server)),
    withServer("showSheet", () => sheet.show()),
    withServer("exportTable", exportTable),
    withServer("applyTable", applyTable),
    withServer("carryOutFix", carryOutFix),
    withServer("bumpVersion", async (client) => {
      const pick = await pickCatalogue(client, "Which catalogue gets a new version?", ALL_CHANGED);
      if (!pick) return;
      await carryOut(client, await client.sendRequest(requests.bumpVersion, { uri: pick.uri }));
    }),
    withServer("showChanges", async (client) => {
      const pick = await pickCatalogue(client, "Show which catalogue's changes?", ALL_CHANGED);
      if (!pick) return;
      await showChanges((await client.sendRequest(requests.changes, { uri: pick.uri })).markdown);
    }),
    register("openSample", (file?: string) => openSample(context, file)),
    register("restart", () => server.restart()),
    vscode.commands.registerCommand("muster.showLog", () => log.show()),
  );
}
