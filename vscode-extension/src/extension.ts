import * as vscode from "vscode";
import { registerChoices } from "./choices";
import { registerCommands } from "./commands";
import { offerSkeletonsInEmptyFiles } from "./commands/newFiles";
import { whenFirstFileAppears } from "./discovery";
import { registerFormatter } from "./formatting";
import { LanguageChooser } from "./language";
import { offerCommandInTerminals } from "./launch";
import { log } from "./log";
import { Server } from "./server";
import { showPointsInStatusBar } from "./statusBar";

let active: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (active = new Server(context));
  offerCommandInTerminals(context);
  context.subscriptions.push(
    log,
    new LanguageChooser(server, context.workspaceState),
    registerCommands(server, context),
    registerChoices(),
    registerFormatter(),
    offerSkeletonsInEmptyFiles(server),
    showPointsInStatusBar(server),
    whenFirstFileAppears(() => void server.start()),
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
