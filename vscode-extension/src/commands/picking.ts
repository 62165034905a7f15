import { homedir } from "node:os";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { advise } from "../advice";
import { ask, type Catalogue, type Scope } from "../protocol";

/** Gives any catalogue's URI. Asks only if there are several. */
export async function pickCatalogue(
  client: LanguageClient,
  placeHolder: string,
): Promise<string | undefined> {
  const found = await catalogues(client);
  if (found.length > 1) {
    // Lists may be for a version that is only kept as a published copy.
    const picks = found.toSorted((a, b) => Number(a.published) - Number(b.published)).map(pickOf);
    return (await pick(picks, placeHolder))?.uri;
  }
  if (!found.length) void advise("There is no catalogue in this workspace yet.", "New Catalogue");
  return found[0]?.uri;
}

/** Gives one of the current catalogues, or all, which `all` names. Asks only if there are several. */
export async function pickScope(
  client: LanguageClient,
  placeHolder: string,
  all: string,
): Promise<(Scope & { isOnlyOne?: true }) | undefined> {
  const current = (await catalogues(client)).filter(
    ({ active, archived, published }) => !published && (active || !archived),
  );
  if (current.length <= 1) return { uri: current[0]?.uri, isOnlyOne: true };
  const picks = [
    ...current.filter(({ active }) => active).map(pickOf),
    { label: all },
    ...current.filter(({ active }) => !active).map(pickOf),
  ];
  const picked = await pick(picks, placeHolder);
  return picked && { uri: picked.uri };
}

/** The active file's catalogue comes first. */
async function catalogues(client: LanguageClient): Promise<Catalogue[]> {
  const front = vscode.window.activeTextEditor?.document.uri;
  const uri = front && client.code2ProtocolConverter.asUri(front);
  const found = await ask(client, "catalogues", { uri });
  return found.toSorted((a, b) => Number(b.active) - Number(a.active));
}

type Pick = vscode.QuickPickItem & Scope;

function pickOf({ uri, code, name, version }: Catalogue): Pick {
  return {
    uri,
    // Unescaped, `$(word)` in a name would be drawn as an icon.
    label: (name || code).replaceAll("$(", "\\$("),
    description: `${code} ${version}`,
    detail: vscode.workspace.asRelativePath(vscode.Uri.parse(uri)),
  };
}

function pick(picks: Pick[], placeHolder: string): Thenable<Pick | undefined> {
  const matching = { matchOnDescription: true, matchOnDetail: true };
  return vscode.window.showQuickPick(picks, { placeHolder, ...matching });
}

/** Where to propose a file that isn't saved yet. */
export function inWorkspace(name: string, near?: vscode.Uri): vscode.Uri {
  const folder =
    (near && vscode.workspace.getWorkspaceFolder(near)) ?? vscode.workspace.workspaceFolders?.[0];
  const fallback = near?.scheme === "file" ? vscode.Uri.joinPath(near, "..") : undefined;
  return vscode.Uri.joinPath(folder?.uri ?? fallback ?? vscode.Uri.file(homedir()), name);
}
