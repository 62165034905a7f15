import * as vscode from "vscode";
import { coalesced } from "./coalesced";
import { ask, DOCUMENTS, type Status } from "./protocol";
import type { Server } from "./server";
import { areConstraintsWithheld, WITHHELD } from "./trust";

/** Keeps the active list's points and verdict in the status bar. */
export function showPointsInStatusBar(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("points", vscode.StatusBarAlignment.Left);
  item.name = "Muster: List Points";
  item.command = "workbench.actions.view.problems";

  const refresh = coalesced(async () => {
    const status = await activeStatus(server);
    const isList = status?.kind === "list";
    if (isList) show(item, status);
    else item.hide();
    void vscode.commands.executeCommand("setContext", "muster.listIsActive", isList);
  });

  return vscode.Disposable.from(
    item,
    server.onDidChange(refresh),
    vscode.window.onDidChangeActiveTextEditor(refresh),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document === vscode.window.activeTextEditor?.document) void refresh();
    }),
  );
}

/** What the server makes of the file in the active editor. */
export async function activeStatus({ running }: Server): Promise<Status | null> {
  const document = vscode.window.activeTextEditor?.document;
  if (!running || !document || !vscode.languages.match(DOCUMENTS, document)) return null;
  const uri = running.code2ProtocolConverter.asUri(document.uri);
  return ask(running, "status", { uri }).catch(() => null);
}

function show(item: vscode.StatusBarItem, status: Status): void {
  const { points, limit, legal, checked, errors } = status;
  const verdict = legal ? "Legal" : checked ? "Not legal" : "Can't be checked";
  item.text = `$(${legal ? "pass" : "error"}) ${points ?? "?"} / ${limit ?? "?"} · ${verdict}`;
  item.backgroundColor = legal ? undefined : new vscode.ThemeColor("statusBarItem.errorBackground");
  item.tooltip = "This list's points, out of its limit.";
  if (errors) item.tooltip += ` Click to see its ${errors === 1 ? "error" : `${errors} errors`}.`;
  if (areConstraintsWithheld()) {
    item.text += " · Own constraints are off";
    item.tooltip += ` ${WITHHELD}`;
  }
  item.show();
}
