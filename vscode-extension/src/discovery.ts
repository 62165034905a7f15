import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import * as vscode from "vscode";
import { asciiOf, isCatalogueOrList, LARGEST_FILE } from "./kinds";
import { log } from "./log";
import { DOCUMENTS } from "./protocol";

const JSON_FILES = "**/*.json";
const SKIPPED_FOLDERS = "**/{node_modules,.*}/**";
const IN_SKIPPED_FOLDER = /(^|\/)(node_modules|\.[^/]*)\//;

/** Calls back once, when the first catalogue or list is in the workspace or in an editor. */
export function whenFirstFileAppears(callback: () => void): vscode.Disposable {
  let searching = true;

  function found(): void {
    if (!searching) return;
    subscriptions.dispose();
    callback();
  }

  function lookAtDocument(document: vscode.TextDocument): void {
    if (!vscode.languages.match(DOCUMENTS, document)) return;
    if (isCatalogueOrList(document.uri.path, document.getText().slice(0, LARGEST_FILE))) found();
  }

  async function lookAtFile(uri: vscode.Uri): Promise<void> {
    if (IN_SKIPPED_FOLDER.test(vscode.workspace.asRelativePath(uri, false))) return;
    const bytes = await buffer(createReadStream(uri.fsPath, { end: LARGEST_FILE })).catch(
      () => null,
    );
    if (bytes && isCatalogueOrList(uri.path, asciiOf(bytes))) found();
  }

  async function lookAtWorkspace(): Promise<void> {
    for (const uri of await vscode.workspace.findFiles(JSON_FILES, SKIPPED_FOLDERS)) {
      if (searching) await lookAtFile(uri);
    }
    if (searching) log.info("No catalogue or list is here yet, so the server stays off.");
  }

  const watcher = vscode.workspace.createFileSystemWatcher(JSON_FILES);
  const subscriptions = vscode.Disposable.from(
    { dispose: () => (searching = false) },
    watcher,
    watcher.onDidCreate(lookAtFile),
    watcher.onDidChange(lookAtFile),
    vscode.workspace.onDidOpenTextDocument(lookAtDocument),
    vscode.workspace.onDidChangeTextDocument(({ document }) => lookAtDocument(document)),
    vscode.workspace.onDidChangeWorkspaceFolders(lookAtWorkspace),
  );
  vscode.workspace.textDocuments.forEach(lookAtDocument);
  void lookAtWorkspace();
  return subscriptions;
}
