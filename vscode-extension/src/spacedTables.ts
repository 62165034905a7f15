// VS Code draws a hover's table with no room between its columns, and centres the headings.
import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";

/** The server escapes every bar in a name, so a bare one is always a cell's edge. */
function spaceOut(text: unknown): void {
  if (!(text instanceof vscode.MarkdownString)) return;
  text.value = text.value.replace(/^\|.*/gm, (row) =>
    /^[-:| ]+$/.test(row)
      ? row.replaceAll("| ---", "| :--")
      : row.replaceAll(" | ", "&emsp;&ensp; | "),
  );
}

export const tableMiddleware: Middleware = {
  async provideHover(document, position, token, next) {
    const hover = await next(document, position, token);
    hover?.contents.forEach(spaceOut);
    return hover;
  },

  async resolveCompletionItem(item, token, next) {
    const resolved = await next(item, token);
    spaceOut(resolved?.documentation);
    return resolved;
  },

  async provideInlayHints(document, range, token, next) {
    const hints = await next(document, range, token);
    hints?.forEach(({ tooltip }) => spaceOut(tooltip));
    return hints;
  },
};
