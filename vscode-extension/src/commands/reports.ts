// Reports are shown from memory, so that no file is left to save or delete.
import * as vscode from "vscode";
import { type Buttons, tell } from "../advice";

const SCHEME = "muster-report";
/** A dialog doesn't scroll. */
const MOST_LINES_IN_A_DIALOG = 8;
const GONE = "This report is from before VS Code was last started. Run the command again.";

const texts = new Map<string, string>();

export function provideReports(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: ({ path }) => texts.get(path) ?? GONE,
  });
}

export async function showChangesReport(markdown: string): Promise<void> {
  const report = publish("Catalogue changes.md", markdown);
  await vscode.commands.executeCommand("markdown.showPreview", report);
}

/** Tells the user what a job did, in full however long that is. */
export async function showOutcome(message: string, buttons: Buttons = {}): Promise<void> {
  const lines = message.split("\n");
  if (lines.length <= MOST_LINES_IN_A_DIALOG) {
    tell("Information", message, buttons);
    return;
  }
  const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
  // VS Code wraps the lines of Markdown, and not those of plain text.
  await vscode.window.showTextDocument(publish("What Muster did.md", message), place);
  if (Object.keys(buttons).length) tell("Information", lines[0] ?? "", buttons);
}

/** Each report has a path of its own, since the preview shows what it once cached for a path. */
function publish(name: string, text: string): vscode.Uri {
  const path = `/${new Date().toISOString()}/${name}`;
  texts.set(path, text);
  return vscode.Uri.from({ scheme: SCHEME, path });
}
