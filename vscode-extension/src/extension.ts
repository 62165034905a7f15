import * as vscode from "vscode";
import { registerCommands } from "./commands";
import { whenFirstFileAppears } from "./discovery";
import { PATH_SETTING } from "./launch";
import { log } from "./log";
import { Server } from "./server";
import { showPointsInStatusBar } from "./statusBar";

let active: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (active = new Server(context));
  context.subscriptions.push(
    log,
    registerCommands(server),
    showPointsInStatusBar(server),
    whenFirstFileAppears(() => void server.start()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.followSettings()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration(PATH_SETTING)) void server.followSettings();
    }),
  );
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}
