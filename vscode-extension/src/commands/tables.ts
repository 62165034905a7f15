import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { tell } from "../advice";
import { ask } from "../protocol";
import type { Jobs } from "./edits";
import { inWorkspace, pickScope } from "./picking";
import { previewTable, saveIfEdited } from "./tablePreview";

const WRITTEN = ["xlsx", "csv"];
const READ = [...WRITTEN, "tsv", "txt"];
const ANOTHER_FILE = "Another file…";
const TEMPLATE = "Start from a template…";

export async function exportTable(client: LanguageClient): Promise<void> {
  const scope = await pickScope(client, "Which catalogue goes in the table?", "All catalogues");
  if (!scope) return;
  const { uri } = scope;
  const near = uri ? vscode.Uri.parse(uri) : vscode.window.activeTextEditor?.document.uri;
  const file = await vscode.window.showSaveDialog({
    title: "Export Table",
    defaultUri: inWorkspace("points.xlsx", near),
    filters: { "Spreadsheet or CSV": WRITTEN },
  });
  if (!file) return;
  const output = client.code2ProtocolConverter.asUri(file);
  const write = (force: boolean) => ask(client, "exportTable", { output, uri, force });
  await saveIfEdited(file);
  let result = await write(false);
  if (!result.written) {
    const question = { modal: true, detail: "What it holds now would be lost." };
    if (!(await vscode.window.showWarningMessage(result.message, question, "Replace It"))) return;
    result = await write(true);
  }
  offerToOpen(file, result.message);
}

export async function applyTable(jobs: Jobs): Promise<void> {
  const table = await pickTable("Which table has the new values?");
  if (table) await previewTable(jobs, table);
}

export async function newCatalogueFromTable(jobs: Jobs, template: vscode.Uri): Promise<void> {
  if (!vscode.workspace.workspaceFolders?.length) {
    throw new Error("Open a folder for the game first, with File > Open Folder.");
  }
  const table = await pickTable("Which table has the game's units?", template);
  if (table === template) await copyTemplate(template);
  else if (table) await previewTable(jobs, table, true);
}

async function copyTemplate(template: vscode.Uri): Promise<void> {
  const file = await vscode.window.showSaveDialog({
    title: "Save the Template",
    defaultUri: inWorkspace("game.csv"),
    filters: { CSV: ["csv"] },
  });
  if (!file) return;
  await vscode.workspace.fs.writeFile(file, await vscode.workspace.fs.readFile(template));
  await vscode.window.showTextDocument(file, { preview: false });
  offerToOpen(
    file,
    "Put your own units in this table, here or in a spreadsheet program. " +
      "Then run New Catalogue from Table again, and choose it.",
  );
}

function offerToOpen(table: vscode.Uri, message: string): void {
  // On a remote computer, the user's spreadsheet program can't reach the file.
  const open = () =>
    vscode.env.remoteName
      ? vscode.commands.executeCommand("vscode.open", table)
      : vscode.env.openExternal(table);
  tell("Information", message, { Open: open });
}

/** Offers the workspace's tables, with the one in the active editor first, and any other file. */
async function pickTable(question: string, template?: vscode.Uri): Promise<vscode.Uri | undefined> {
  // Excel keeps a lock file, named ~$…, beside each open workbook.
  const skipped = "{**/node_modules/**,**/.*/**,**/~$*}";
  const tables = await vscode.workspace.findFiles(`**/*.{${READ.join()}}`, skipped);
  const active = String(vscode.window.activeTextEditor?.document.uri);
  const rank = (uri: vscode.Uri) => Number(String(uri) !== active);
  const picks: { label: string; uri?: vscode.Uri }[] = tables
    .sort((a, b) => rank(a) - rank(b) || a.path.localeCompare(b.path))
    .map((uri) => ({ uri, label: vscode.workspace.asRelativePath(uri) }));
  if (template) picks.push({ uri: template, label: TEMPLATE });
  if (picks.length) {
    picks.push({ label: ANOTHER_FILE });
    // The walkthrough may take the focus back just after its button was pressed.
    const options = { placeHolder: question, ignoreFocusOut: true };
    const pick = await vscode.window.showQuickPick(picks, options);
    if (!pick || pick.uri) return pick?.uri;
  }
  const filters = { "Spreadsheet, CSV or price list": READ };
  return (await vscode.window.showOpenDialog({ title: question, filters }))?.[0];
}
