import * as vscode from "vscode";

const URI = vscode.Uri.from({ scheme: "muster-changes", path: "/Catalogue changes.md" });

/** Previews a change report from memory, so that no file is left to save or delete. */
export class ChangesPreview implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private markdown = "Run **Muster: Show Changes Since the Baseline** for a fresh report.";
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(
    URI.scheme,
    this,
  );

  provideTextDocumentContent(): string {
    return this.markdown;
  }

  async show(markdown: string): Promise<void> {
    this.markdown = markdown;
    this.changed.fire(URI);
    await vscode.commands.executeCommand("markdown.showPreview", URI);
  }

  dispose(): void {
    this.registration.dispose();
    this.changed.dispose();
  }
}
