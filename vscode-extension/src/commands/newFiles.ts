import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { JSON_DOCUMENTS } from "../language";
import { ask, LANGUAGE, type NewFile } from "../protocol";
import type { Server } from "../server";
import { activeStatus } from "../statusBar";
import { inWorkspace, pickCatalogue } from "./picking";

/** The catalogue that each unsaved list was made for, so that it is saved in the same project. */
const madeFor = new WeakMap<vscode.TextDocument, vscode.Uri>();

export async function newCatalogue(client: LanguageClient): Promise<void> {
  await openSkeleton(client, { kind: "catalogue" });
}

export async function newList(client: LanguageClient): Promise<void> {
  const catalogue = await pickCatalogue(client, "Which catalogue is the list for?");
  if (!catalogue) return;
  const document = await openSkeleton(client, { kind: "list", catalogue });
  madeFor.set(document, client.protocol2CodeConverter.asUri(catalogue));
}

async function skeleton(client: LanguageClient, file: NewFile): Promise<vscode.SnippetString> {
  return new vscode.SnippetString((await ask(client, "newFile", file)).snippet);
}

async function openSkeleton(client: LanguageClient, file: NewFile): Promise<vscode.TextDocument> {
  const snippet = await skeleton(client, file);
  const document = await vscode.workspace.openTextDocument({ language: LANGUAGE });
  const editor = await vscode.window.showTextDocument(document);
  // An empty file gives VS Code no indentation to detect, and the skeleton has two spaces.
  editor.options = { tabSize: 2, insertSpaces: true };
  await editor.insertSnippet(snippet);
  return document;
}

/** Stands in for Save, whose dialog can't be given a name to propose. */
export async function saveNewFile(server: Server): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return;
  const { document } = editor;
  const status = await activeStatus(server);
  const name = status?.code?.replace(/[^\w.-]/g, "-") || `new-${status?.kind ?? "file"}`;
  const file = await vscode.window.showSaveDialog({
    defaultUri: inWorkspace(`${name}.json`, madeFor.get(document)),
    filters: { JSON: ["json"] },
  });
  if (!file) return;
  const { selection, viewColumn } = await vscode.window.showTextDocument(document);
  const saved = document.version;
  await vscode.workspace.fs.writeFile(file, Buffer.from(document.getText()));
  // Closing discards the text, so only the very text that was written may be closed.
  if (vscode.window.activeTextEditor?.document === document && document.version === saved) {
    await vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
  }
  await vscode.window.showTextDocument(file, { selection, viewColumn, preview: false });
}

/** An empty file is still JSON to VS Code, so the server doesn't hear of it. */
export function offerSkeletonsInEmptyFiles(server: Server): vscode.Disposable {
  return vscode.languages.registerCompletionItemProvider(JSON_DOCUMENTS, {
    async provideCompletionItems(document) {
      const client = server.running;
      if (!client || !/^\s*[\w.-]*\s*$/.test(document.getText())) return [];
      const offer = async (label: string, description: string, file: NewFile) => ({
        label: { label, description },
        kind: vscode.CompletionItemKind.Snippet,
        insertText: await skeleton(client, file),
      });
      const catalogues = await ask(client, "catalogues", {});
      return Promise.all([
        offer("catalogue", "A new catalogue", { kind: "catalogue" }),
        ...catalogues.map(({ uri, code, name }) =>
          offer(code, `A new list for ${name}`, { kind: "list", catalogue: uri }),
        ),
      ]);
    },
  });
}
