import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { tellOfFailure } from "../advice";
import { log } from "../log";
import type { Server } from "../server";
import { Jobs } from "./edits";
import type { History } from "./history";
import { newCatalogue, newList, saveNewFile } from "./newFiles";
import { provideReports } from "./reports";
import { openSample, resumeWalkthrough } from "./sample";
import { SheetPreview } from "./sheetPreview";
import { applyTable, exportTable, newCatalogueFromTable } from "./tables";
import { bumpVersion, markAsPublished, showChanges } from "./versions";

export function registerCommands(
  server: Server,
  history: History,
  context: vscode.ExtensionContext,
): vscode.Disposable {
  const sheet = new SheetPreview(server, context.workspaceState);
  const template = vscode.Uri.joinPath(context.extensionUri, "walkthrough/template.csv");
  void resumeWalkthrough(context);

  const register = (name: string, command: (argument: never) => Promise<void>) =>
    vscode.commands.registerCommand(`muster.${name}`, (argument: never) =>
      command(argument).catch(tellOfFailure),
    );

  const withServer = (
    name: string,
    command: (client: LanguageClient, argument: never) => Promise<void>,
  ) =>
    register(name, async (argument) => {
      const client = await server.start();
      if (client) await command(client, argument);
    });

  const job = (name: string, command: (jobs: Jobs, argument: never) => Promise<void>) =>
    withServer(name, (client, argument) => command(new Jobs(client, history), argument));

  return vscode.Disposable.from(
    sheet,
    provideReports(),
    withServer("newCatalogue", newCatalogue),
    job("newCatalogueFromTable", (jobs) => newCatalogueFromTable(jobs, template)),
    withServer("newList", newList),
    register("saveNewFile", () => saveNewFile(server)),
    withServer("showSheet", () => sheet.show()),
    withServer("exportTable", exportTable),
    job("applyTable", applyTable),
    job("carryOutFix", (jobs, fix: vscode.CodeAction) => jobs.carryOutFix(fix)),
    job("bumpVersion", bumpVersion),
    withServer("showChanges", showChanges),
    withServer("markAsPublished", markAsPublished),
    register("undo", () => history.undo()),
    register("openSample", (file?: string) => openSample(context, file)),
    register("restart", () => server.restart()),
    vscode.commands.registerCommand("muster.showLog", () => log.show()),
  );
}
