// Reports are shown from memory, so that no file is left to save or delete.
import * as vscode from "vscode";
import { tell } from "../advice";

const SCHEME = "muster-report";
/** A dialog doesn't scroll. */
const MOST_LINES_IN_A_DIALOG = 8;

const texts = new Map<string, string>();
const changed = new vscode.EventEmitter<vscode.Uri>();

export function provideReports(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    onDidChange: changed.event,
    provideTextDocumentContent: ({ path }) =>
      texts.get(path) ?? "Run the command again for a fresh report.",
  });
}

export async function showChanges(markdown: string): Promise<void> {
  const report = publish("/Catalogue changes.md", markdown);
  await vscode.commands.executeCommand("markdown.showPreview", report);
}

/** Tells the user what a job did, in full however long that is. */
export async function showOutcome(message: string): Promise<void> {
  if (message.split("\n").length <= MOST_LINES_IN_A_DIALOG) {
    tell("Information", message);
    return;
  }
  const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
  // VS Code wraps the lines of Markdown, and not those of plain text.
  await vscode.window.showTextDocument(publish("/What Muster did.md", message), place);
}

function publish(path: string, text: string): vscode.Uri {
  const uri = vscode.Uri.from({ scheme: SCHEME, path });
  texts.set(path, text);
  changed.fire(uri);
  return uri;
}
