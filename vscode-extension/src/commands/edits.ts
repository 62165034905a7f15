// Carrying out a job that the server proposes: a table, a bump or an edit to copies.
import * as vscode from "vscode";
import type { Command, LanguageClient, Middleware } from "vscode-languageclient/node";
import { type Buttons, tell } from "../advice";
import { documentAt, textColumn } from "../documents";
import type { FileChange, Proposal } from "../protocol";
import { type History, savesAtOnce } from "./history";
import { showOutcome } from "./reports";
import { claimUndoKey } from "./undoKey";
import { editWithoutSaving } from "./writing";

/** The server holds back the edit of a bump or of copies, and our command then asks for it. */
export const fixMiddleware: Middleware = {
  resolveCodeAction(action) {
    action.command = { title: action.title, command: "muster.carryOutFix", arguments: [action] };
    return action;
  },
};

interface Options {
  /** The document whose unsaved edits the job is about, and so saves. */
  origin?: vscode.TextDocument;
  buttons?: Buttons;
}

export class Jobs {
  constructor(
    readonly client: LanguageClient,
    private readonly history: History,
  ) {}

  /** Makes the change as one step, and passes on the message. */
  async carryOut({ edit, message }: Proposal, { origin, buttons }: Options = {}): Promise<void> {
    const changes = edit?.fileChanges ?? [];
    if (!changes.length || !savesAtOnce()) {
      if (changes.length) await editWithoutSaving(this.client, changes);
      if (message) await showOutcome(message, buttons);
      return;
    }
    const documents = changes.flatMap(({ uri }) => documentAt(uri) ?? []);
    const unsaved = documents.filter((document) => document.isDirty && document !== origin);
    const step = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: "Changing the files" },
      () => this.history.make(changes, unsaved),
    );
    await showNewFile(changes);
    const front = vscode.window.activeTextEditor?.document;
    const isInFront = front !== undefined && documents.includes(front);
    if (!isInFront) await claimUndoKey();
    // A change that can't be seen is always told.
    const outcome = message || (isInFront && changes.length === 1 ? "" : summaryOf(changes));
    // Several lines get a dialog, where Enter would press this button.
    const undo: Buttons = outcome.includes("\n") ? {} : { Undo: () => this.history.undo(step) };
    if (outcome) await showOutcome(outcome, { ...undo, ...buttons });
    offerToSave(unsaved.filter(({ isUntitled }) => !isUntitled));
  }

  async carryOutFix(fix: vscode.CodeAction): Promise<void> {
    const origin = vscode.window.activeTextEditor?.document;
    const offered = this.client.code2ProtocolConverter.asCodeActionSync(fix);
    delete offered.command;
    const { edit = null, command } = await this.client.sendRequest<
      Partial<Proposal> & { command?: Command }
    >("codeAction/resolve", offered);
    const [message = ""] = (command?.arguments ?? []) as string[];
    await this.carryOut({ edit, message }, { origin });
  }
}

function summaryOf([first, ...others]: FileChange[]): string {
  if (!first || others.length) return `Changed ${others.length + 1} files.`;
  return `Changed ${vscode.workspace.asRelativePath(vscode.Uri.parse(first.uri))}.`;
}

async function showNewFile(changes: FileChange[]): Promise<void> {
  const made = changes.find(({ before }) => before === null);
  if (!made) return;
  const place = { viewColumn: textColumn(), preview: false };
  await vscode.window.showTextDocument(vscode.Uri.parse(made.uri), place);
}

function offerToSave(documents: vscode.TextDocument[]): void {
  if (!documents.length) return;
  const names = documents.map(({ uri }) => vscode.workspace.asRelativePath(uri)).join(", ");
  tell("Warning", `Changed but not saved, as you have other edits there: ${names}.`, {
    Save: () => Promise.all(documents.map((document) => document.save())),
  });
}
