// Tables, bumps and copies are saved at once, and so are their undo and redo. VS Code by itself
// saves only an edit of several files, and never its undo, which would leave that edit on disk.
import { createHash } from "node:crypto";
import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";

/** For each file's URI, the fingerprints of its text before each edit that was saved. */
const beforeEdits = new Map<string, Set<string>>();
/** The URIs of the files where the next redo would make such an edit again. */
const undone = new Set<string>();

export const savingMiddleware: Middleware = {
  /** The server holds back the edit of a bump or of copies, and our command then asks for it. */
  resolveCodeAction(action) {
    action.command = { title: action.title, command: "muster.carryOutFix", arguments: [action] };
    return action;
  },

  async provideRenameEdits(document, position, name, token, next) {
    const edit = await next(document, position, name, token);
    if (edit && edit.size > 1) remember(await fingerprintsBefore(edit));
    return edit;
  },
};

/** Gives false if VS Code refused the edit. */
export async function applyAndSave(edit: vscode.WorkspaceEdit): Promise<boolean> {
  const fingerprints = await fingerprintsBefore(edit);
  if (!(await vscode.workspace.applyEdit(edit, { isRefactoring: true }))) return false;
  remember(fingerprints);
  const edited = vscode.workspace.textDocuments.filter(({ uri }) => fingerprints.has(String(uri)));
  await Promise.all(edited.map(save));
  return true;
}

export function saveUndoAndRedo(): vscode.Disposable {
  return vscode.workspace.onDidChangeTextDocument(({ document, contentChanges, reason }) => {
    const uri = String(document.uri);
    const fingerprints = beforeEdits.get(uri);
    if (!fingerprints || !contentChanges.length) return;
    const wasBefore = undone.delete(uri);
    if (reason === undefined) return;
    const isBefore = fingerprints.has(fingerprint(document.getText()));
    if (isBefore) undone.add(uri);
    if (reason === vscode.TextDocumentChangeReason.Undo ? isBefore : wasBefore) void save(document);
  });
}

async function save(document: vscode.TextDocument): Promise<void> {
  const settings = vscode.workspace.getConfiguration("files.refactoring");
  if (settings.get("autoSave")) await document.save();
}

function remember(fingerprints: Map<string, string>): void {
  for (const [uri, before] of fingerprints) {
    beforeEdits.set(uri, (beforeEdits.get(uri) ?? new Set<string>()).add(before));
  }
}

/** A file that has never been saved is left out, since saving it would ask for a name. */
async function fingerprintsBefore(edit: vscode.WorkspaceEdit): Promise<Map<string, string>> {
  const open = new Map(vscode.workspace.textDocuments.map((file) => [String(file.uri), file]));
  const fingerprints = new Map<string, string>();
  for (const [uri] of edit.entries().filter(([{ scheme }]) => scheme === "file")) {
    const text =
      open.get(String(uri))?.getText() ??
      new TextDecoder().decode(await vscode.workspace.fs.readFile(uri));
    fingerprints.set(String(uri), fingerprint(text));
  }
  return fingerprints;
}

/** VS Code makes a file's line ends alike when it opens it. */
function fingerprint(text: string): string {
  return createHash("sha256").update(text.replace(/\r\n?/g, "\n")).digest("hex");
}
