import * as vscode from "vscode";
import { type LanguageClient, TextDocumentEdit } from "vscode-languageclient/node";
import type { WorkspaceEdit } from "vscode-languageclient/node";
import { tell } from "../advice";
import type { Proposal } from "../protocol";

/** Makes the server's edit as one step that can be undone, and passes on its message. */
export async function carryOut(
  client: LanguageClient,
  { edit, message }: Proposal,
  { preview = false } = {},
): Promise<void> {
  if (edit) {
    const converted = await client.protocol2CodeConverter.asWorkspaceEdit(edit);
    if (preview) askForPreview(converted);
    if (isOutdated(client, edit)) {
      throw new Error("A file was edited meanwhile, so nothing was changed. Please try again.");
    }
    if (!(await vscode.workspace.applyEdit(converted, { isRefactoring: true }))) {
      if (preview) return; // Discarded, or refused with VS Code's own message.
      throw new Error("Nothing was changed, because a file couldn't be edited.");
    }
    await showOneOf(converted);
  }
  tell("Information", message);
}

/**
 * VS Code previews an edit if any part needs confirming, but shows such parts unticked. So the
 * one part that asks is a step that does nothing and isn't listed, and the real ones are ticked.
 */
function askForPreview(edit: vscode.WorkspaceEdit): void {
  const existing = edit.entries()[0]?.[0];
  const confirmation = { label: "Preview", needsConfirmation: true };
  if (existing) edit.createFile(existing, { ignoreIfExists: true }, confirmation);
}

/** Undo works from any of the edited files, so one of them is put in front. */
async function showOneOf(edit: vscode.WorkspaceEdit): Promise<void> {
  const active = vscode.window.activeTextEditor?.document.uri;
  const [uri, changes] = edit.entries()[0] ?? [];
  if (!uri || (active && edit.has(active))) return;
  const start = changes?.[0]?.range.start;
  await vscode.window.showTextDocument(uri, { selection: start && new vscode.Range(start, start) });
}

function isOutdated(client: LanguageClient, { documentChanges = [] }: WorkspaceEdit): boolean {
  const open = new Map(vscode.workspace.textDocuments.map((each) => [each.uri.toString(), each]));
  return documentChanges.some((change) => {
    if (!TextDocumentEdit.is(change)) return false;
    const { uri, version } = change.textDocument;
    const document = open.get(client.protocol2CodeConverter.asUri(uri).toString());
    // Without a version, the edit was made for the text on disk.
    return version === null ? document?.isDirty : document && document.version !== version;
  });
}
