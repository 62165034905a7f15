// Opens the suggestions by itself wherever a skeleton leaves the cursor in something empty.
import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";

const OFFER_CHOICES = { command: "muster.offerChoices", title: "Offer choices" };
const EMPTY_VALUES = ['""', "[]", "{}"];

export function registerChoices(): vscode.Disposable {
  return vscode.commands.registerCommand(OFFER_CHOICES.command, async () => {
    const editor = vscode.window.activeTextEditor;
    if (!editor?.selection.isEmpty) return;
    const { line, character } = editor.selection.active;
    const around = new vscode.Range(line, Math.max(character - 1, 0), line, character + 1);
    if (!EMPTY_VALUES.includes(editor.document.getText(around))) return;
    // With `auto`, nothing shows when there is nothing to choose from.
    await vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
  });
}

export const completionMiddleware: Middleware = {
  async provideCompletionItem(document, position, context, token, next) {
    const answer = await next(document, position, context, token);
    for (const item of Array.isArray(answer) ? answer : (answer?.items ?? [])) {
      if (item.insertText instanceof vscode.SnippetString) item.command = OFFER_CHOICES;
    }
    return answer;
  },
};
