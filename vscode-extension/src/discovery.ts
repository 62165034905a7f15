import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import * as vscode from "vscode";
import { asciiOf, isOurs } from "./kinds";
import { JSON_DOCUMENTS } from "./language";
import { log } from "./log";
import { DOCUMENTS } from "./protocol";

const JSON_FILES = "**/*.json";
const SKIPPED_FOLDERS = "**/{node_modules,.*}/**";
const IN_SKIPPED_FOLDER = /(^|\/)(node_modules|\.[^/]*)\//;
/** Well over the engine's 4 MiB, so that a catalogue that outgrew it is still noticed. */
const MOST_BYTES_READ = 32 * 1024 * 1024;

function isOurDocument(document: vscode.TextDocument): boolean {
  const isJson = vscode.languages.match([...JSON_DOCUMENTS, ...DOCUMENTS], document) > 0;
  return isJson && isOurs(document.uri.path, document.getText());
}

/** Calls back once, when the first of our files is in the workspace or in an editor. */
export function whenFirstFileAppears(callback: () => void): vscode.Disposable {
  if (vscode.workspace.textDocuments.some(isOurDocument)) {
    callback();
    return vscode.Disposable.from();
  }
  let searching = true;

  function found(): void {
    if (!searching) return;
    subscriptions.dispose();
    callback();
  }

  function lookAtDocument(document: vscode.TextDocument): void {
    if (isOurDocument(document)) found();
  }

  async function lookAtFile(uri: vscode.Uri): Promise<void> {
    const stream = createReadStream(uri.fsPath, { end: MOST_BYTES_READ });
    const bytes = await buffer(stream).catch(() => null);
    if (bytes && isOurs(uri.path, asciiOf(bytes))) found();
  }

  async function lookAtFiles(pattern: vscode.GlobPattern): Promise<void> {
    for (const uri of await vscode.workspace.findFiles(pattern, SKIPPED_FOLDERS)) {
      if (searching) await lookAtFile(uri);
    }
  }

  async function lookAtWorkspace(): Promise<void> {
    await lookAtFiles(JSON_FILES);
    if (searching) log.info("No catalogue or list is here yet, so the server stays off.");
  }

  /** A folder that is moved in is reported alone, without the files in it. */
  async function lookAtChange(uri: vscode.Uri, isNew: boolean): Promise<void> {
    const name = vscode.workspace.asRelativePath(uri, false);
    const entry = IN_SKIPPED_FOLDER.test(name) ? null : await stat(uri.fsPath).catch(() => null);
    if (entry?.isFile() && /\.json$/i.test(name)) {
      await lookAtFile(uri);
    } else if (isNew && entry?.isDirectory() && !IN_SKIPPED_FOLDER.test(`${name}/`)) {
      await lookAtFiles(new vscode.RelativePattern(uri, JSON_FILES));
    }
  }

  const watcher = vscode.workspace.createFileSystemWatcher("**/*");
  const subscriptions = vscode.Disposable.from(
    { dispose: () => (searching = false) },
    watcher,
    watcher.onDidCreate((uri) => lookAtChange(uri, true)),
    watcher.onDidChange((uri) => lookAtChange(uri, false)),
    vscode.workspace.onDidOpenTextDocument(lookAtDocument),
    vscode.workspace.onDidChangeTextDocument(({ document }) => lookAtDocument(document)),
    vscode.workspace.onDidChangeWorkspaceFolders(lookAtWorkspace),
  );
  void lookAtWorkspace();
  return subscriptions;
}
