import { applyEdits, format } from "jsonc-parser";
import * as vscode from "vscode";
import { LANGUAGE } from "./protocol";

/** More edits than this are sent as one, which VS Code applies much faster. */
const MOST_EDITS = 1000;

/** Format Document and Format Selection, by the library that VS Code uses for other JSON. */
export function registerFormatter(): vscode.Disposable {
  return vscode.languages.registerDocumentRangeFormattingEditProvider(LANGUAGE, {
    provideDocumentRangeFormattingEdits(document, range, { tabSize, insertSpaces }) {
      const text = document.getText();
      const offset = document.offsetAt(range.start);
      const length = document.offsetAt(range.end) - offset;
      const selection = length < text.length ? { offset, length } : undefined;
      const eol = document.eol === vscode.EndOfLine.CRLF ? "\r\n" : "\n";
      const insertFinalNewline = text.endsWith("\n");
      let edits = format(text, selection, { tabSize, insertSpaces, eol, insertFinalNewline });
      if (edits.length > MOST_EDITS) {
        edits = [{ offset: 0, length: text.length, content: applyEdits(text, edits) }];
      }
      return edits.map(({ offset, length, content }) => {
        const [start, end] = [document.positionAt(offset), document.positionAt(offset + length)];
        return vscode.TextEdit.replace(new vscode.Range(start, end), content);
      });
    },
  });
}
