import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { advise } from "./advice";
import { ChangesPreview } from "./changesPreview";
import { log, messageOf } from "./log";
import { type NewFile, requests } from "./protocol";
import type { Server } from "./server";
import { activeStatus } from "./statusBar";

export function registerCommands(server: Server): vscode.Disposable {
  const preview = new ChangesPreview();

  const withServer = (name: string, command: (client: LanguageClient) => Promise<void>) =>
    vscode.commands.registerCommand(name, async () => {
      try {
        const client = await server.start();
        if (client) await command(client);
      } catch (error) {
        void vscode.window.showErrorMessage(messageOf(error));
      }
    });

  /** The active file if it is of a kind that suits, else a catalogue that the user picks. */
  async function target(client: LanguageClient, kinds: string[], question: string) {
    const document = vscode.window.activeTextEditor?.document;
    const status = await activeStatus(server);
    return document && status && kinds.includes(status.kind)
      ? client.code2ProtocolConverter.asUri(document.uri)
      : pickCatalogue(client, question);
  }

  return vscode.Disposable.from(
    preview,
    withServer("muster.newCatalogue", (client) => openNewFile(client, { kind: "catalogue" })),
    withServer("muster.newList", async (client) => {
      const catalogue = await pickCatalogue(client, "Which catalogue is the list for?");
      if (catalogue) await openNewFile(client, { kind: "list", catalogue });
    }),
    withServer("muster.bumpVersion", async (client) => {
      const uri = await target(client, ["catalogue"], "Which catalogue gets a new version?");
      if (uri) await bumpVersion(client, uri);
    }),
    withServer("muster.showChanges", async (client) => {
      const uri = await target(client, ["catalogue", "list"], "Show which catalogue's changes?");
      if (uri) await preview.show((await client.sendRequest(requests.changes, { uri })).markdown);
    }),
    vscode.commands.registerCommand("muster.restart", () => server.restart()),
    vscode.commands.registerCommand("muster.showLog", () => log.show()),
  );
}

async function pickCatalogue(
  client: LanguageClient,
  placeHolder: string,
): Promise<string | undefined> {
  const catalogues = await client.sendRequest(requests.catalogues, {});
  if (!catalogues.length) {
    void advise("There is no catalogue in this workspace yet.", "New Catalogue");
    return undefined;
  }
  if (catalogues.length === 1) return catalogues[0]?.uri;
  const items = catalogues.map(({ uri, code, name, version }) => ({
    uri,
    label: name || code,
    description: `${code} ${version}`,
    detail: vscode.workspace.asRelativePath(client.protocol2CodeConverter.asUri(uri)),
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true }))?.uri;
}

async function openNewFile(client: LanguageClient, file: NewFile): Promise<void> {
  const { snippet } = await client.sendRequest(requests.newFile, file);
  const document = await vscode.workspace.openTextDocument({ language: "json" });
  const editor = await vscode.window.showTextDocument(document);
  // An empty file gives VS Code no indentation to detect, and the skeleton has two spaces.
  editor.options = { tabSize: 2, insertSpaces: true };
  await editor.insertSnippet(new vscode.SnippetString(snippet));
}

async function bumpVersion(client: LanguageClient, uri: string): Promise<void> {
  const converter = client.protocol2CodeConverter;
  const editor = await vscode.window.showTextDocument(converter.asUri(uri));
  const edit = await converter.asWorkspaceEdit(
    await client.sendRequest(requests.bumpVersion, { uri }),
  );
  if (!(await vscode.workspace.applyEdit(edit))) {
    throw new Error("The version wasn't changed, because the catalogue couldn't be edited.");
  }
  const [change] = edit.get(editor.document.uri);
  if (change) editor.revealRange(change.range);
}
