// Changing many files at once. The server writes the closed ones, and VS Code edits the others.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import * as vscode from "vscode";
import type { LanguageClient, TextDocumentEdit, WorkspaceEdit } from "vscode-languageclient/node";
import { documentAt, spelled } from "../documents";
import { ask, type FileChange } from "../protocol";

const EDITED_MEANWHILE = "A file was edited meanwhile, so nothing was changed. Please try again.";

export function digestOf(document: vscode.TextDocument): string {
  return createHash("sha256").update(document.getText()).digest("hex");
}

/** Makes or undoes all of the changes, or else throws. Open documents are left unsaved. */
export async function write(
  client: LanguageClient,
  all: FileChange[],
  undo: boolean,
): Promise<void> {
  const changes = all.filter((change) => isDue(change, undo));
  const edit = await ask(client, "write", { changes, undo, save: true });
  if (!(await applyEdit(client, edit))) {
    const open = new Set(editsIn(edit).map(({ textDocument }) => spelled(textDocument.uri)));
    const written = changes.filter(({ uri }) => !open.has(spelled(uri)));
    await ask(client, "write", { changes: written, undo: !undo, save: true });
    if (!undo) await removeNewFiles(written);
    throw new Error(EDITED_MEANWHILE);
  }
  if (undo) await removeNewFiles(changes);
}

/** Makes the changes in editors alone, for a user who saves by hand. */
export async function editWithoutSaving(client: LanguageClient, all: FileChange[]): Promise<void> {
  const changes = all.filter((change) => isDue(change, false));
  const edit = await ask(client, "write", { changes, undo: false, save: false });
  if (!(await applyEdit(client, edit))) throw new Error(EDITED_MEANWHILE);
}

/** Whether the file still needs changing. The server can't know of edits in another language. */
function isDue({ uri, before, after }: FileChange, undo: boolean): boolean {
  const document = documentAt(uri);
  if (undo && before === null && !existsSync(vscode.Uri.parse(uri).fsPath)) return false;
  if (!document?.isDirty) return true;
  const digest = digestOf(document);
  if (digest !== before && digest !== after) {
    const name = vscode.workspace.asRelativePath(document.uri);
    throw new Error(`${name} has been edited meanwhile, so nothing was changed.`);
  }
  return digest !== (undo ? before : after);
}

export function editsIn({ documentChanges = [] }: WorkspaceEdit): TextDocumentEdit[] {
  return documentChanges.filter((change) => "textDocument" in change);
}

async function applyEdit(client: LanguageClient, edit: WorkspaceEdit): Promise<boolean> {
  if (!editsIn(edit).length) return true; // VS Code says of an empty edit that it failed.
  const converted = await client.protocol2CodeConverter.asWorkspaceEdit(edit);
  const isOutdated = ({ textDocument: { uri, version } }: TextDocumentEdit) =>
    version !== null && documentAt(uri)?.version !== version;
  return !editsIn(edit).some(isOutdated) && (await vscode.workspace.applyEdit(converted));
}

/** The server has seen that they hold only what it wrote. */
async function removeNewFiles(changes: FileChange[]): Promise<void> {
  for (const { uri } of changes.filter(({ before }) => before === null)) {
    const edit = new vscode.WorkspaceEdit();
    edit.deleteFile(vscode.Uri.parse(uri));
    if (!(await vscode.workspace.applyEdit(edit))) throw new Error("A new file can't be removed.");
  }
}
