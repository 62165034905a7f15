// A change of language keeps the window busy for a while, so the first underlines go before it.
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { LANGUAGE } from "./protocol";

const LONGEST_WAIT_MS = 1000;

/** Has the server check a document that the client doesn't follow yet, then calls `takeOver`. */
export async function checkAhead(
  client: LanguageClient,
  document: vscode.TextDocument,
  takeOver: () => Promise<void>,
): Promise<void> {
  const converter = client.code2ProtocolConverter;
  // If the server has stopped meanwhile, it has nothing to be told.
  const send = (method: string, params: object) =>
    client.sendNotification(`textDocument/${method}`, params).catch(() => undefined);

  void send("didOpen", converter.asOpenTextDocumentParams(document));
  await diagnosed(client, document.uri);
  await takeOver(); // The client opens it again, which our server takes as a replacement.
  // Otherwise the server would keep this text in place of the file's.
  if (!isFollowed(document.uri))
    await send("didClose", converter.asCloseTextDocumentParams(document));
}

async function diagnosed(client: LanguageClient, uri: vscode.Uri): Promise<void> {
  let listener: vscode.Disposable | undefined;
  await new Promise<void>((resolve) => {
    setTimeout(resolve, LONGEST_WAIT_MS);
    listener = vscode.languages.onDidChangeDiagnostics(() => {
      if (client.diagnostics?.has(uri)) resolve();
    });
  });
  listener?.dispose();
}

function isFollowed(uri: vscode.Uri): boolean {
  return vscode.workspace.textDocuments.some(
    (open) => open.languageId === LANGUAGE && open.uri.toString() === uri.toString(),
  );
}
