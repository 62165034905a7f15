import * as vscode from "vscode";

export const log = vscode.window.createOutputChannel("Muster", { log: true });

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
