// Suggestions in a skeleton. They open by themselves wherever it leaves the cursor in something
// empty. Tab takes a suggested word and moves on, by key bindings that wait for no extension.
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

function labelOf({ label }: vscode.CompletionItem): string {
  return typeof label === "string" ? label : label.label;
}

/** Ranks "eel" above "eel-spears", so that a word that is typed in full is the one highlighted. */
function rankWordsBeforeTheirExtensions(items: vscode.CompletionItem[]): void {
  const byLabel = new Map(items.map((item) => [labelOf(item), item]));
  for (const [label, { sortText = "" }] of byLabel) {
    for (let length = 1; length < label.length; length++) {
      const shorter = byLabel.get(label.slice(0, length));
      // Of equal ranks, the shorter label comes first.
      if (shorter && (shorter.sortText ?? "") > sortText) shorter.sortText = sortText;
    }
  }
}

export const completionMiddleware: Middleware = {
  async provideCompletionItem(document, position, context, token, next) {
    const answer = await next(document, position, context, token);
    const items = Array.isArray(answer) ? answer : (answer?.items ?? []);
    for (const item of items) {
      if (item.insertText instanceof vscode.SnippetString) item.command = OFFER_CHOICES;
    }
    // A skeleton has blanks of its own, which Tab must not jump over.
    const areWords = items.every((item) => item.insertText === labelOf(item));
    rankWordsBeforeTheirExtensions(items);
    await vscode.commands.executeCommand("setContext", "muster.suggestsWords", areWords);
    return answer;
  },
};
