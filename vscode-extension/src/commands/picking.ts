import { homedir } from "node:os";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { advise } from "../advice";
import { requests } from "../protocol";

interface Pick extends vscode.QuickPickItem {
  uri?: string;
}

/** Asks only if there are several. `all` is put first, for a job that can take them together. */
export async function pickCatalogue(
  client: LanguageClient,
  placeHolder: string,
  all?: string,
): Promise<Pick | undefined> {
  const catalogues = await client.sendRequest(requests.catalogues, {});
  if (!catalogues.length) {
    void advise("There is no catalogue in this workspace yet.", "New Catalogue");
    return undefined;
  }
  const picks: Pick[] = catalogues.map(({ uri, code, name, version }) => ({
    uri,
    // Unescaped, `$(word)` in a name would be drawn as an icon.
    label: (name || code).replaceAll("$(", "\\$("),
    description: `${code} ${version}`,
    detail: vscode.workspace.asRelativePath(client.protocol2CodeConverter.asUri(uri)),
  }));
  if (picks.length === 1) return picks[0];
  if (all) picks.unshift({ label: all });
  return vscode.window.showQuickPick(picks, { placeHolder, matchOnDescription: true });
}

/** Where to propose a file that isn't saved yet. */
export function inWorkspace(name: string, near?: vscode.Uri): vscode.Uri {
  const folder =
    (near && vscode.workspace.getWorkspaceFolder(near)) ?? vscode.workspace.workspaceFolders?.[0];
  const fallback = near?.scheme === "file" ? vscode.Uri.joinPath(near, "..") : undefined;
  return vscode.Uri.joinPath(folder?.uri ?? fallback ?? vscode.Uri.file(homedir()), name);
}
