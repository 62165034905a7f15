import * as vscode from "vscode";
import {
  CodeActionResolveRequest,
  CreateFile,
  type LanguageClient,
  TextDocumentEdit,
  type TextEdit,
  type WorkspaceEdit,
} from "vscode-languageclient/node";
import { showOutcome } from "./reports";
import type { Proposal } from "./requests";
import { applyAndSave } from "./saving";

/** Makes the server's edit as one step that can be undone, and passes on its message. */
export async function carryOut(client: LanguageClient, { edit, message }: Proposal): Promise<void> {
  if (edit) {
    const changes = (edit.documentChanges ?? []).filter((change) => TextDocumentEdit.is(change));
    if (changes.some((change) => isOutdated(client, change))) {
      throw new Error("A file was edited meanwhile, so nothing was changed. Please try again.");
    }
    const isApplied = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: "Changing the files" },
      async () => applyAndSave(await converted(client, edit)),
    );
    if (!isApplied) throw new Error("Nothing was changed, because a file couldn't be edited.");
    await showOneOf(client, changes);
  }
  if (message) await showOutcome(message);
}

/** Carries out a quick fix whose edit the server held back. */
export async function carryOutFix(client: LanguageClient, fix: vscode.CodeAction): Promise<void> {
  const offered = client.code2ProtocolConverter.asCodeActionSync(fix);
  delete offered.command;
  const { edit = null, command } = await client.sendRequest(CodeActionResolveRequest.type, offered);
  const [message = ""] = (command?.arguments ?? []) as string[];
  await carryOut(client, { edit, message });
}

/** A new file is made with its text, so that an undo removes it and leaves no editor to save. */
async function converted(
  client: LanguageClient,
  { documentChanges = [] }: WorkspaceEdit,
): Promise<vscode.WorkspaceEdit> {
  const created = new Set(documentChanges.filter(CreateFile.is).map(({ uri }) => uri));
  const edit = new vscode.WorkspaceEdit();
  for (const { textDocument, edits } of documentChanges.filter(TextDocumentEdit.is)) {
    const uri = client.protocol2CodeConverter.asUri(textDocument.uri);
    const textEdits = await client.protocol2CodeConverter.asTextEdits(edits as TextEdit[]);
    if (created.has(textDocument.uri)) {
      edit.createFile(uri, { contents: Buffer.from(textEdits[0]?.newText ?? "") });
    } else {
      edit.set(uri, textEdits);
    }
  }
  return edit;
}

/** Undo works from any of the edited files, so one of them gets the keyboard. */
async function showOneOf(client: LanguageClient, changes: TextDocumentEdit[]): Promise<void> {
  const uris = changes.map(({ textDocument }) =>
    client.protocol2CodeConverter.asUri(textDocument.uri),
  );
  const edited = new Set(uris.map(String));
  const editor = editorsInSight().find(({ document }) => edited.has(String(document.uri)));
  if (editor) {
    await vscode.window.showTextDocument(editor.document, editor.viewColumn);
  } else if (uris[0]) {
    const line = changes[0]?.edits[0]?.range.start.line ?? 0;
    const selection = new vscode.Range(line, 0, line, 0);
    await vscode.window.showTextDocument(uris[0], {
      selection,
      viewColumn: textColumn(),
      preview: false,
    });
  }
}

/** Where the user has their files, which may be beside a sheet or the walkthrough. */
export function textColumn(): vscode.ViewColumn {
  return editorsInSight()[0]?.viewColumn ?? vscode.ViewColumn.Active;
}

function editorsInSight(): vscode.TextEditor[] {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  return [...(activeTextEditor ? [activeTextEditor] : []), ...visibleTextEditors];
}

function isOutdated(client: LanguageClient, { textDocument }: TextDocumentEdit): boolean {
  const wanted = String(client.protocol2CodeConverter.asUri(textDocument.uri));
  const document = vscode.workspace.textDocuments.find(({ uri }) => String(uri) === wanted);
  if (!document) return false;
  // Without a version, the edit was made for the text on disk.
  return textDocument.version === null
    ? document.isDirty
    : document.version !== textDocument.version;
}
