import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { withoutLinks } from "../advice";
import { requests } from "../protocol";
import { inWorkspace, pickCatalogue } from "./picking";
import { carryOut } from "./proposals";

const EXTENSIONS = ["xlsx", "csv"];

export async function exportTable(client: LanguageClient): Promise<void> {
  const pick = await pickCatalogue(client, "Which catalogue goes in the table?", "All catalogues");
  if (!pick) return;
  const catalogue = pick.uri ? client.protocol2CodeConverter.asUri(pick.uri) : undefined;
  const file = await vscode.window.showSaveDialog({
    title: "Export Table",
    defaultUri: inWorkspace("points.xlsx", catalogue),
    filters: { "Spreadsheet or CSV": EXTENSIONS },
  });
  if (!file) return;
  const output = client.code2ProtocolConverter.asUri(file);
  const { message } = await client.sendRequest(requests.exportTable, { output, uri: pick.uri });
  void offerToOpen(file, message);
}

async function offerToOpen(table: vscode.Uri, message: string): Promise<void> {
  if (await vscode.window.showInformationMessage(withoutLinks(message), "Open")) {
    // On a remote computer, the user's spreadsheet program can't reach the file.
    if (vscode.env.remoteName) await vscode.commands.executeCommand("vscode.open", table);
    else await vscode.env.openExternal(table);
  }
}

export async function applyTable(client: LanguageClient): Promise<void> {
  const file = await pickTable();
  if (!file) return;
  // The server reads the table from disk.
  const open = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === file.toString());
  if (open?.isDirty && !(await open.save())) return;
  const table = client.code2ProtocolConverter.asUri(file);
  const proposal = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "Reading the table" },
    () => client.sendRequest(requests.applyTable, { table }),
  );
  await carryOut(client, proposal, { preview: true });
}

/** The workspace's tables, with the one in the active editor first, or else any other file. */
async function pickTable(): Promise<vscode.Uri | undefined> {
  // Excel keeps a lock file, named ~$…, beside each open workbook.
  const skipped = "{**/node_modules/**,**/.*/**,**/~$*}";
  const tables = await vscode.workspace.findFiles(`**/*.{${EXTENSIONS.join()}}`, skipped);
  const active = vscode.window.activeTextEditor?.document.uri.toString();
  const picks = tables
    .sort((a, b) => +(b.toString() === active) - +(a.toString() === active) || byPath(a, b))
    .map((uri): vscode.QuickPickItem & { uri?: vscode.Uri } => ({
      uri,
      label: vscode.workspace.asRelativePath(uri),
    }));
  if (picks.length) {
    const placeHolder = "Which table has the new values?";
    const pick = await vscode.window.showQuickPick([...picks, { label: "Another file…" }], {
      placeHolder,
    });
    if (!pick || pick.uri) return pick?.uri;
  }
  const filters = { "Spreadsheet or CSV": [...EXTENSIONS, "tsv", "txt"] };
  return (await vscode.window.showOpenDialog({ title: "Apply Table", filters }))?.[0];
}

function byPath(a: vscode.Uri, b: vscode.Uri): number {
  return a.path.localeCompare(b.path);
}
