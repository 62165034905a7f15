import path from "node:path";
import * as vscode from "vscode";
import { coalesced } from "../coalesced";
import { messageOf } from "../log";
import { ask, LANGUAGE } from "../protocol";
import type { Server } from "../server";
import { activeStatus } from "../statusBar";
import { escaped } from "./tablePage";

/** A sheet looks for remedies, which shouldn't compete with each keystroke's diagnostics. */
const TYPING_PAUSE_MS = 250;
const VIEW_TYPE = "muster.sheet";
const LAST_LIST = "sheetOfList";

/** A list's sheet beside the editor. It follows edits, and the list that was last active. */
export class SheetPreview implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private list: vscode.Uri | undefined;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly state: vscode.Memento,
  ) {
    const refresh = coalesced(async () => {
      if (!this.panel?.visible) return;
      this.list = (await this.activeList()) ?? this.list;
      await this.render().catch((error: unknown) => this.explain(messageOf(error)));
    }, TYPING_PAUSE_MS);
    this.subscriptions = vscode.Disposable.from(
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel) => this.restore(panel).then(refresh),
      }),
      server.onDidChange(refresh),
      vscode.window.onDidChangeActiveTextEditor(refresh),
      vscode.window.tabGroups.onDidChangeTabs(refresh),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.languageId === LANGUAGE) void refresh();
      }),
    );
  }

  async show(): Promise<void> {
    const list = await this.activeList();
    if (!list) throw new Error("Open an army list first, to see it as a sheet.");
    this.list = list;
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    if (this.panel) {
      this.panel.reveal(undefined, true);
    } else {
      const options = { enableScripts: false, localResourceRoots: [] };
      this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "Sheet", place, options));
    }
    await this.render();
  }

  dispose(): void {
    // The panel stays, or VS Code wouldn't bring it back after a reload.
    this.subscriptions.dispose();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    this.panel?.dispose();
    this.panel = panel;
    panel.onDidDispose(() => (this.panel = undefined));
  }

  private async restore(panel: vscode.WebviewPanel): Promise<void> {
    const list = this.state.get<string>(LAST_LIST);
    if (list) this.list ??= vscode.Uri.parse(list);
    this.adopt(panel);
    await this.server.start();
  }

  private async activeList(): Promise<vscode.Uri | undefined> {
    const uri = vscode.window.activeTextEditor?.document.uri;
    return (await activeStatus(this.server))?.kind === "list" ? uri : undefined;
  }

  private async render(): Promise<void> {
    const { list } = this;
    const client = this.server.running;
    if (!client || !list) throw new Error("Muster isn't running.");
    const uri = client.code2ProtocolConverter.asUri(list);
    const { html } = await ask(client, "sheet", { uri });
    if (!this.panel) return;
    this.panel.title = `Sheet: ${path.posix.basename(list.path)}`;
    this.panel.webview.html = html;
    await this.state.update(LAST_LIST, String(list));
  }

  /** An old sheet left on screen could still call the list legal. */
  private explain(reason: string): void {
    if (this.panel) this.panel.webview.html = `<!DOCTYPE html><p>${escaped(reason)}</p>`;
  }
}
