import { writeFile } from "node:fs/promises";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { tellOfFailure } from "../advice";
import { documentAt, textColumn } from "../documents";
import { ask, type TableChoices, type TablePlan } from "../protocol";
import type { Jobs } from "./edits";
import { showOutcome } from "./reports";
import { type PageMessage, tablePage } from "./tablePage";

const OUTDATED = "The table or a catalogue has changed. Look again, and then press Apply.";

let panel: vscode.WebviewPanel | undefined;

/** Shows what a table would change, and makes those changes when the user agrees. */
export async function previewTable(
  jobs: Jobs,
  table: vscode.Uri,
  alwaysAdds = false,
): Promise<void> {
  const { client } = jobs;
  const firstChoices = { add: false, partial: false, without: [] };
  const planned = (choices: TableChoices) =>
    planFor(client, table, { ...choices, add: choices.add || alwaysAdds });
  let shown = await planned(firstChoices);
  panel?.dispose();
  if (!shown.files.length && !shown.refusals.length) {
    return showOutcome([shown.summary, ...shown.notes].join("\n"));
  }
  const title = `Apply ${path.posix.basename(table.path)}`;
  const options = { enableScripts: true, enableFindWidget: true, localResourceRoots: [] };
  const page = vscode.window.createWebviewPanel("muster.table", title, textColumn(), options);
  page.webview.html = tablePage(shown, firstChoices);
  panel = page;
  page.onDidDispose(() => (panel = undefined));

  let latest: PageMessage;

  async function answer(message: PageMessage): Promise<void> {
    const { action, choices } = (latest = message);
    // The page may have been open for long, so even Apply plans again.
    const plan = await planned(choices);
    if (panel !== page || message !== latest) return;
    if (action === "apply" && isDeepStrictEqual(plan.files, shown.files)) {
      page.dispose();
      return jobs.carryOut(plan);
    }
    shown = plan;
    page.webview.html = tablePage(plan, choices, action === "apply" ? OUTDATED : "");
  }

  page.webview.onDidReceiveMessage((message: PageMessage) => {
    if (message.action === "discard") page.dispose();
    else if (message.action === "rest") openRest(table, shown.rest ?? "").catch(tellOfFailure);
    else answer(message).catch(tellOfFailure);
  });
}

/** Saves the rows that are left out beside their table, under the first name that is free. */
async function openRest(table: vscode.Uri, rest: string, number = 1): Promise<void> {
  const name = `${path.posix.parse(table.path).name}-rest${number > 1 ? `-${number}` : ""}.csv`;
  const file = vscode.Uri.joinPath(table, "..", name);
  try {
    await writeFile(file.fsPath, rest, { flag: "wx" });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    return openRest(table, rest, number + 1);
  }
  const place = { viewColumn: vscode.ViewColumn.Beside, preview: false };
  await vscode.window.showTextDocument(file, place);
}

/** The server reads a table from disk. */
export async function saveIfEdited(table: vscode.Uri): Promise<void> {
  const open = documentAt(String(table));
  if (open?.isDirty && !(await open.save())) throw new Error("Save the table first.");
}

async function planFor(
  client: LanguageClient,
  file: vscode.Uri,
  choices: TableChoices,
): Promise<TablePlan> {
  await saveIfEdited(file);
  const table = client.code2ProtocolConverter.asUri(file);
  return vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "Reading the table" },
    () => ask(client, "applyTable", { table, ...choices }),
  );
}
