import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { findTwins } from "./twins";

const JSON_SUPPORT = "vscode.json-language-features";
const ITS_DUPLICATE_KEY_CODE = 520;
/** The only one of its parser's errors that names no source. */
const ITS_COMMENT_CODE = 521;
const SHARED_RULES = ["syntax", "duplicate-key"];

interface Hidden {
  ours: vscode.Diagnostic;
  shownAt: vscode.Range;
}

interface Publication {
  all: vscode.Diagnostic[];
  hidden: Hidden[];
  show(diagnostics: vscode.Diagnostic[]): void;
}

/** Leaves out what VS Code's own JSON support shows, judging by what it shows at that moment. */
export class RepeatFilter implements vscode.Disposable {
  private readonly publications = new Map<string, Publication>();
  private readonly subscription = vscode.languages.onDidChangeDiagnostics(({ uris }) => {
    for (const uri of uris) this.refresh(uri);
  });

  constructor(private readonly onPublished: () => void) {}

  readonly middleware: Middleware = {
    handleDiagnostics: (uri, all, next) => {
      const hidden = findHidden(uri, all);
      const show = (diagnostics: vscode.Diagnostic[]) => next(uri, diagnostics);
      if (all.length) this.publications.set(uri.toString(), { all, hidden, show });
      else this.publications.delete(uri.toString());
      show(without(hidden, all));
      this.onPublished();
    },

    // The user asks at VS Code's squiggle, which may be a line away from our hidden one.
    provideCodeActions: async (document, range, context, token, next) => {
      const elsewhere = (this.publications.get(document.uri.toString())?.hidden ?? [])
        .filter(
          ({ ours, shownAt }) => shownAt.intersection(range) && !ours.range.intersection(range),
        )
        .map(({ ours }) => ours.range);
      const answers = await Promise.all(
        [range, ...elsewhere].map(
          async (each) => (await next(document, each, context, token)) ?? [],
        ),
      );
      const [here = [], ...others] = answers;
      const offered = new Set(here.map(({ title }) => title));
      return [...others.flat().filter(({ title }) => !offered.has(title)), ...here];
    },

    // VS Code's outline can't be turned off for some files, and a second would show beside it.
    provideDocumentSymbols: (document, token, next) =>
      vscode.extensions.getExtension(JSON_SUPPORT) ? [] : next(document, token),
  };

  clear(): void {
    for (const publication of this.publications.values()) publication.show([]);
    this.publications.clear();
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private refresh(uri: vscode.Uri): void {
    const publication = this.publications.get(uri.toString());
    if (!publication) return;
    const before = publication.hidden;
    const now = (publication.hidden = findHidden(uri, publication.all));
    // Showing fires the event that led here, so it must stop once nothing changes.
    if (now.length !== before.length || now.some(({ ours }, at) => ours !== before[at]?.ours)) {
      publication.show(without(now, publication.all));
    }
  }
}

function without(hidden: Hidden[], all: vscode.Diagnostic[]): vscode.Diagnostic[] {
  const repeats = new Set(hidden.map(({ ours }) => ours));
  return all.filter((diagnostic) => !repeats.has(diagnostic));
}

function ruleOf({ code }: vscode.Diagnostic): string {
  return String(typeof code === "object" ? code.value : code);
}

function findHidden(uri: vscode.Uri, all: vscode.Diagnostic[]): Hidden[] {
  const shared = all.filter((diagnostic) => SHARED_RULES.includes(ruleOf(diagnostic)));
  if (!shared.length) return [];
  const document = vscode.workspace.textDocuments.find(
    (each) => each.uri.toString() === uri.toString(),
  );
  if (!document) return [];

  const mark = (diagnostic: vscode.Diagnostic, rule: string) => ({
    diagnostic,
    rule,
    start: document.offsetAt(diagnostic.range.start),
    end: document.offsetAt(diagnostic.range.end),
  });
  const ours = shared.map((each) => mark(each, ruleOf(each)));
  const theirs = vscode.languages
    .getDiagnostics(uri)
    .filter(({ source, code }) =>
      source ? source === document.languageId : code === ITS_COMMENT_CODE,
    )
    // In JSON with comments it merely warns of a trailing comma, which the engine refuses.
    .filter(
      ({ severity, code }) =>
        severity === vscode.DiagnosticSeverity.Error || code === ITS_DUPLICATE_KEY_CODE,
    )
    .map((each) => mark(each, each.code === ITS_DUPLICATE_KEY_CODE ? "duplicate-key" : "syntax"));
  return [...findTwins(document.getText(), ours, theirs)].map(([our, their]) => ({
    ours: our.diagnostic,
    shownAt: their.diagnostic.range,
  }));
}
