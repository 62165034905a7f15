// The walkthrough's sample game. The user gets a copy, in a folder where they can find it again.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as vscode from "vscode";

const SAMPLE = vscode.Uri.joinPath(vscode.Uri.file(homedir()), "Muster sample game");
const WALKTHROUGH_IS_DUE = "walkthroughIsDue";

/** Opens the sample's folder or, once that is open, one of its files. */
export async function openSample(context: vscode.ExtensionContext, file?: string): Promise<void> {
  if (isOpen()) {
    if (!file) return showWalkthrough(context);
    const place = { viewColumn: vscode.ViewColumn.Two, preview: false };
    await vscode.window.showTextDocument(vscode.Uri.joinPath(SAMPLE, file), place);
    await vscode.commands.executeCommand("setContext", "muster.sampleListWasOpened", true);
    return;
  }
  if (!existsSync(SAMPLE.fsPath)) {
    await vscode.workspace.fs.copy(
      vscode.Uri.joinPath(context.extensionUri, "walkthrough/sample"),
      SAMPLE,
    );
  }
  await context.globalState.update(WALKTHROUGH_IS_DUE, true);
  const forceNewWindow = Boolean(vscode.workspace.workspaceFolders?.length);
  await vscode.commands.executeCommand("vscode.openFolder", SAMPLE, { forceNewWindow });
}

/** Opening the sample's folder starts the extension afresh, and closes the walkthrough. */
export async function resumeWalkthrough(context: vscode.ExtensionContext): Promise<void> {
  if (!isOpen()) return;
  await vscode.commands.executeCommand("setContext", "muster.sampleIsOpen", true);
  if (!context.globalState.get(WALKTHROUGH_IS_DUE)) return;
  await context.globalState.update(WALKTHROUGH_IS_DUE, undefined);
  // A new window opens VS Code's own Welcome page, which won't give way to another walkthrough.
  const { tabGroups } = vscode.window;
  await tabGroups.close(tabGroups.activeTabGroup.tabs.filter((tab) => !tab.input && !tab.isDirty));
  await showWalkthrough(context);
}

function isOpen(): boolean {
  return vscode.workspace.getWorkspaceFolder(SAMPLE)?.uri.fsPath === SAMPLE.fsPath;
}

async function showWalkthrough({ extension }: vscode.ExtensionContext): Promise<void> {
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", `${extension.id}#start`);
}
