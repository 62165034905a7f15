import * as vscode from "vscode";
import { checkAhead } from "./checkAhead";
import { coalesced } from "./coalesced";
import { caughtUp } from "./documents";
import { isOtherJson, isOurs } from "./kinds";
import { log, messageOf } from "./log";
import { LANGUAGE } from "./protocol";
import type { Server } from "./server";

export const JSON_DOCUMENTS = [
  { scheme: "file", language: "json" },
  { scheme: "untitled", language: "json" },
  // Some people have VS Code treat every .json file as JSON with comments.
  { scheme: "file", language: "jsonc", pattern: "**/*.json" },
];

const PICKED_BY_HAND = "languagePickedByHand";
const TYPING_PAUSE_MS = 200;

/** Gives our files our language while the server can run, and leaves them JSON if not. */
export class LanguageChooser implements vscode.Disposable {
  private serverWorks = false;
  /** Counts the changes to `files.associations` whose effects may still be arriving. */
  private reassociations = 0;
  /** Each open document's language, as last seen or asked for. Any other change is the user's. */
  private readonly expected = new WeakMap<vscode.TextDocument, string>();
  private readonly formerly = new WeakMap<vscode.TextDocument, string>();
  /** URIs. Stored, because VS Code too keeps the user's choice when the window is reloaded. */
  private readonly pickedByHand: Set<string>;
  private readonly edited = new Set<vscode.TextDocument>();
  private readonly subscriptions: vscode.Disposable;

  constructor(
    server: Server,
    private readonly state: vscode.Memento,
  ) {
    this.pickedByHand = new Set(state.get<string[]>(PICKED_BY_HAND));
    const lookAtEdited = coalesced(async () => {
      const documents = [...this.edited];
      this.edited.clear();
      await Promise.all(documents.map((document) => this.choose(document)));
    }, TYPING_PAUSE_MS);
    const lookSoon = (document: vscode.TextDocument) => {
      this.edited.add(document);
      void lookAtEdited();
    };

    this.subscriptions = vscode.Disposable.from(
      server.onDidSettle((works) => {
        this.serverWorks = works;
        const { running } = server;
        const choices = vscode.workspace.textDocuments.map((document) => {
          const choose = () => this.choose(document);
          const goesAhead = running && this.isToBeOurs(document);
          return goesAhead ? checkAhead(running, document, choose) : choose();
        });
        server.languagesChosen = Promise.all(choices);
      }),
      vscode.workspace.onDidOpenTextDocument((document) => this.opened(document)),
      vscode.workspace.onDidChangeConfiguration(async (change) => {
        if (!change.affectsConfiguration("files.associations")) return;
        this.reassociations++;
        await caughtUp();
        this.reassociations--;
      }),
      vscode.workspace.onDidCloseTextDocument((document) => {
        if (document.isClosed) this.setPickedByHand(document, false);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => lookSoon(document)),
      vscode.languages.onDidChangeDiagnostics(({ uris }) => {
        const changed = new Set(uris.map(String));
        for (const document of vscode.workspace.textDocuments) {
          if (changed.has(document.uri.toString())) lookSoon(document);
        }
      }),
    );
    for (const document of vscode.workspace.textDocuments) void this.opened(document);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** A change of language is announced as the same document opening again. */
  private async opened(document: vscode.TextDocument): Promise<void> {
    const [before, now] = [this.expected.get(document), document.languageId];
    this.expected.set(document, now);
    if (before && before !== now && [before, now].includes(LANGUAGE) && !this.reassociations) {
      this.setPickedByHand(document, true);
      // New associations reset every language, and we may hear of the cause after the effect.
      await caughtUp();
      if (this.reassociations) this.setPickedByHand(document, false);
    }
    await this.choose(document);
  }

  private setPickedByHand({ uri }: vscode.TextDocument, picked: boolean): void {
    if (picked) this.pickedByHand.add(uri.toString());
    else if (!this.pickedByHand.delete(uri.toString())) return;
    void this.state.update(PICKED_BY_HAND, [...this.pickedByHand]);
  }

  private async choose(document: vscode.TextDocument): Promise<void> {
    const { languageId, uri } = document;
    if (this.isToBeOurs(document)) {
      this.formerly.set(document, languageId);
      await this.switchTo(LANGUAGE, document);
    } else if (languageId === LANGUAGE && this.mayChoose(document)) {
      const staysOurs = isFaulted(document) || !isOtherJson(uri.path, document.getText());
      if (this.serverWorks && staysOurs) return;
      await this.switchTo(this.formerly.get(document) ?? "json", document);
    }
  }

  private mayChoose({ isClosed, uri }: vscode.TextDocument): boolean {
    return !isClosed && !this.pickedByHand.has(uri.toString());
  }

  /** Whether it has one of JSON's languages, and should have ours. */
  private isToBeOurs(document: vscode.TextDocument): boolean {
    const isJson = vscode.languages.match(JSON_DOCUMENTS, document) > 0;
    if (!this.serverWorks || !isJson || !this.mayChoose(document)) return false;
    const isSavedAndFaulted = !document.isDirty && isFaulted(document);
    return isSavedAndFaulted || isOurs(document.uri.path, document.getText());
  }

  private async switchTo(language: string, document: vscode.TextDocument): Promise<void> {
    if (this.expected.get(document) !== document.languageId) return; // A switch is under way.
    this.expected.set(document, language);
    try {
      await vscode.languages.setTextDocumentLanguage(document, language);
    } catch (error) {
      log.debug(messageOf(error)); // The document was closed meanwhile.
    }
  }
}

/** The server knows our files through worse damage than a look at their keys can. */
function isFaulted({ uri }: vscode.TextDocument): boolean {
  return vscode.languages.getDiagnostics(uri).some(({ source }) => source === "muster");
}
