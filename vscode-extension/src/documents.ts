import * as vscode from "vscode";

/** VS Code's spelling of a URI, which may differ from the server's. */
export function spelled(uri: string): string {
  return String(vscode.Uri.parse(uri));
}

/** The document at a URI, if VS Code has it loaded. It need have no tab. */
export function documentAt(uri: string): vscode.TextDocument | undefined {
  const wanted = spelled(uri);
  return vscode.workspace.textDocuments.find((document) => String(document.uri) === wanted);
}

/** Asks the window something, so that all that it has already announced arrives first. */
export async function caughtUp(): Promise<void> {
  await vscode.commands.executeCommand("setContext", "muster.caughtUp", true);
}

/** Where the user has their files, which may be beside a sheet or the walkthrough. */
export function textColumn(): vscode.ViewColumn {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  return (activeTextEditor ?? visibleTextEditors[0])?.viewColumn ?? vscode.ViewColumn.Active;
}
