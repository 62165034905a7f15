import * as vscode from "vscode";
import { completionMiddleware, registerChoices } from "./choices";
import { registerCommands } from "./commands";
import { fixMiddleware } from "./commands/edits";
import { History } from "./commands/history";
import { offerSkeletonsInEmptyFiles } from "./commands/newFiles";
import { whenFirstFileAppears } from "./discovery";
import { registerFormatter } from "./formatting";
import { LanguageChooser } from "./language";
import { offerCommandInTerminals } from "./launch";
import { log } from "./log";
import { Server } from "./server";
import { tableMiddleware } from "./spacedTables";
import { showPointsInStatusBar } from "./statusBar";
import { warnOfWithheldConstraints } from "./trust";

let active: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (active = new Server(context));
  const history = new History(server);
  server.middleware = {
    ...completionMiddleware,
    ...tableMiddleware,
    ...fixMiddleware,
    ...history.middleware,
  };
  offerCommandInTerminals(context);
  context.subscriptions.push(
    log,
    new LanguageChooser(server, context.workspaceState),
    history,
    registerCommands(server, history, context),
    registerChoices(),
    registerFormatter(),
    offerSkeletonsInEmptyFiles(server),
    showPointsInStatusBar(server),
    whenFirstFileAppears(() => {
      void server.start();
      warnOfWithheldConstraints();
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.followSettings()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => server.followSettings()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("muster")) void server.followSettings();
    }),
  );
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}
