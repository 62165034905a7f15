import { homedir } from "node:os";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { advise } from "../advice";
import { type Catalogue, requests } from "./requests";

interface Pick extends vscode.QuickPickItem {
  uri?: string;
}

/**
 * Asks only if there are several, and puts the active file's catalogue first. `all` names the choice
 * of all of them, for a job on the current catalogues.
 */
export async function pickCatalogue(
  client: LanguageClient,
  placeHolder: string,
  all?: string,
): Promise<Pick | undefined> {
  const front = vscode.window.activeTextEditor?.document.uri;
  const uri = front && client.code2ProtocolConverter.asUri(front);
  const found = await client.sendRequest(requests.catalogues, { uri });
  if (!found.length) {
    void advise("There is no catalogue in this workspace yet.", "New Catalogue");
    return undefined;
  }
  const current = found.filter(({ active, archived }) => active || !archived);
  const catalogues = all && current.length ? current : found;
  const pickOf = ({ uri, code, name, version }: Catalogue): Pick => ({
    uri,
    // Unescaped, `$(word)` in a name would be drawn as an icon.
    label: (name || code).replaceAll("$(", "\\$("),
    description: `${code} ${version}`,
    detail: vscode.workspace.asRelativePath(client.protocol2CodeConverter.asUri(uri)),
  });
  if (catalogues.length === 1) return catalogues.map(pickOf)[0];
  const picks = [
    ...catalogues.filter(({ active }) => active).map(pickOf),
    ...(all ? [{ label: all }] : []),
    ...catalogues.filter(({ active }) => !active).map(pickOf),
  ];
  return vscode.window.showQuickPick<Pick>(picks, { placeHolder, matchOnDescription: true });
}

/** Where to propose a file that isn't saved yet. */
export function inWorkspace(name: string, near?: vscode.Uri): vscode.Uri {
  const folder =
    (near && vscode.workspace.getWorkspaceFolder(near)) ?? vscode.workspace.workspaceFolders?.[0];
  const fallback = near?.scheme === "file" ? vscode.Uri.joinPath(near, "..") : undefined;
  return vscode.Uri.joinPath(folder?.uri ?? fallback ?? vscode.Uri.file(homedir()), name);
}
