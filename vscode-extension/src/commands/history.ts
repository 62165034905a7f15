// A change to many files is one step. VS Code can undo it only in the documents that it edited,
// and saves no undo, so here the other files follow, and all are saved.
import * as vscode from "vscode";
import type { Middleware, WorkspaceEdit } from "vscode-languageclient/node";
import { tell, tellOfFailure } from "../advice";
import { caughtUp, documentAt, spelled } from "../documents";
import type { FileChange, FileChanges } from "../protocol";
import type { Server } from "../server";
import { releaseUndoKey } from "./undoKey";
import { digestOf, editsIn, write } from "./writing";

const MOST_STEPS = 20;

export interface Step {
  /** By URI, as VS Code spells it. */
  changes: Map<string, FileChange>;
  /** A rename is only proposed until VS Code makes it, since its preview can be discarded. */
  state: "proposed" | "made" | "undone";
  /** The documents that are the user's to save. */
  unsaved: vscode.TextDocument[];
}

export function savesAtOnce(): boolean {
  return vscode.workspace.getConfiguration("files.refactoring").get("autoSave", true);
}

export class History implements vscode.Disposable {
  /** The latest first. */
  private steps: Step[] = [];
  /** Of each of their documents, after its last edit. */
  private readonly digests = new Map<string, string>();
  private readonly subscription: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.subscription = vscode.workspace.onDidChangeTextDocument((event) => {
      if (event.contentChanges.length) this.follow(event).catch(tellOfFailure);
    });
  }

  dispose(): void {
    this.subscription.dispose();
  }

  /** VS Code makes a rename and saves its files, which would ask for a name for a new one. */
  readonly middleware: Middleware = {
    sendRequest: async (type, params, token, next) => {
      const answer = await next(type, params, token);
      const method = typeof type === "string" ? type : type.method;
      const rename = answer as (WorkspaceEdit & Partial<FileChanges>) | null;
      if (method === "textDocument/rename" && rename?.fileChanges?.[1] && savesAtOnce()) {
        this.add(rename.fileChanges, []).state = "proposed";
        const edits = editsIn(rename);
        const saved = edits.filter(({ textDocument }) => !isUntitled(textDocument.uri));
        rename.documentChanges = saved.length ? saved : edits.slice(0, 1);
      }
      return answer;
    },
  };

  async make(changes: FileChange[], unsaved: vscode.TextDocument[]): Promise<Step> {
    const step = this.add(changes, unsaved);
    await this.turn(step, "made");
    return step;
  }

  async undo(step = this.steps.find(({ state }) => state === "made")): Promise<void> {
    if (step?.state !== "made") throw new Error("Muster has no change to take back.");
    releaseUndoKey();
    await this.turn(step, "undone");
    const { size } = step.changes;
    tell("Information", `Took back the change to ${size} ${size === 1 ? "file" : "files"}.`, {
      Redo: () => this.turn(step, "made"),
    });
  }

  private add(changes: FileChange[], unsaved: vscode.TextDocument[]): Step {
    const byUri = new Map(changes.map((change) => [spelled(change.uri), change]));
    const step: Step = { changes: byUri, state: "undone", unsaved };
    const made = this.steps.filter(({ state }) => state === "made");
    this.steps = [step, ...made].slice(0, MOST_STEPS);
    return step;
  }

  /** Brings all of the step's files to one side of it. */
  private async turn(step: Step, state: "made" | "undone"): Promise<void> {
    const [was, undo] = [step.state, state === "undone"];
    step.state = state;
    try {
      const client = await this.server.start();
      if (!client) throw new Error("Muster isn't running, so nothing was changed.");
      await caughtUp();
      if (was === "proposed") this.forgetUnticked(step);
      await write(client, [...step.changes.values()], undo);
    } catch (error) {
      step.state = was;
      throw error;
    }
    const saves = [...step.changes].map(async ([uri, { before, after }]) => {
      const document = documentAt(uri);
      if (!document?.isDirty || document.isUntitled || step.unsaved.includes(document)) return;
      if (digestOf(document) === (undo ? before : after)) await document.save();
    });
    await Promise.all(saves);
  }

  /** What VS Code was offered and didn't change was left out in the rename's preview. */
  private forgetUnticked({ changes }: Step): void {
    for (const [uri, { after }] of changes) {
      if (!isUntitled(uri) && this.digests.get(uri) !== after) changes.delete(uri);
    }
  }

  private async follow({ document, reason }: vscode.TextDocumentChangeEvent): Promise<void> {
    const uri = String(document.uri);
    const steps = this.steps.filter(({ changes }) => changes.has(uri));
    if (!steps.length) return;
    const [was, now] = [this.digests.get(uri), digestOf(document)];
    this.digests.set(uri, now);
    for (const step of steps) {
      const { before, after } = step.changes.get(uri) ?? {};
      if (step.state === "made") {
        const isUndo = reason === vscode.TextDocumentChangeReason.Undo;
        if (isUndo && was === after && now === before) return this.undo(step);
      } else if (now === after && (reason !== undefined || step.state === "proposed")) {
        return this.turn(step, "made");
      } else if (now !== before && reason === undefined) {
        // As in any editor, typing ends the chance to redo.
        this.steps = this.steps.filter((other) => other !== step);
      }
    }
  }
}

function isUntitled(uri: string): boolean {
  return uri.startsWith("untitled:");
}
