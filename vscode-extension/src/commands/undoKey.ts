// Just after a change to files that aren't in front, Ctrl+Z is bound to taking it back.
import * as vscode from "vscode";

let claim: vscode.Disposable | undefined;

const frontTab = () => vscode.window.tabGroups.activeTabGroup.activeTab?.label;

/** The key is ours until the user edits a file or turns to another. */
export async function claimUndoKey(): Promise<void> {
  // A preview that has closed leaves the keyboard nowhere.
  await vscode.commands.executeCommand("workbench.action.focusActiveEditorGroup");
  const tab = frontTab();
  const releaseIfLeft = () => frontTab() !== tab && releaseUndoKey();
  claim?.dispose();
  claim = vscode.Disposable.from(
    vscode.window.tabGroups.onDidChangeTabs(releaseIfLeft),
    vscode.window.tabGroups.onDidChangeTabGroups(releaseIfLeft),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      const isUsers = document.isUntitled || document.uri.scheme === "file";
      if (isUsers && contentChanges.length) releaseUndoKey();
    }),
  );
  await vscode.commands.executeCommand("setContext", "muster.hasUndoKey", true);
}

export function releaseUndoKey(): void {
  claim?.dispose();
  void vscode.commands.executeCommand("setContext", "muster.hasUndoKey", false);
}
