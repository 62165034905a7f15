// Our own requests. Only types come from the client's library, which is slow to load.
import type { LanguageClient, WorkspaceEdit } from "vscode-languageclient/node";

export const LANGUAGE = "muster";

export const DOCUMENTS = [
  { scheme: "file", language: LANGUAGE },
  { scheme: "untitled", language: LANGUAGE },
];

export interface Status {
  kind: "catalogue" | "list" | "rules";
  /** A catalogue's code, or a list's id. */
  code?: string | null;
  points: number | null;
  limit: number | null;
  legal: boolean;
  /** False when a list has no verdict, as when an own constraint fails on it. */
  checked: boolean;
  errors: number;
}

export interface Catalogue {
  uri: string;
  code: string;
  name: string;
  version: string;
  /** Whether the file that was asked about is this catalogue, or a list for it. */
  active: boolean;
  archived: boolean;
  /** Whether it is a copy in the `base` folder. */
  published: boolean;
}

export type NewFile = { kind: "catalogue" } | { kind: "list"; catalogue: string };

/** One catalogue, or without a URI, all of them. */
export interface Scope {
  uri?: string;
}

/** What `write` needs to change a file, or to change it back. */
export interface FileChange {
  uri: string;
  /** The SHA-256 of the file's text. A new file has none before. */
  before: string | null;
  after: string;
  edits: unknown[];
}

export interface FileChanges {
  fileChanges: FileChange[];
}

/** What a job would change, if anything, and what to tell the user once it has. */
export interface Proposal {
  edit: FileChanges | null;
  message: string;
}

/** The answer to a request that compares with what was published. */
interface Compared {
  /** True where nothing is published yet. */
  canPublish?: boolean;
}

export interface TableChoices {
  add: boolean;
  partial: boolean;
  /** The URIs of the files that the user unticked. */
  without: string[];
}

export interface TablePlan extends Proposal {
  /** What would happen, where `message` says what has. */
  summary: string;
  files: { uri: string; path: string; changes: string[] }[];
  refusals: string[];
  notes: string[];
  /** Whether each of these choices makes a difference. */
  canAdd: boolean;
  canPartial: boolean;
  /** The rows that are left out, as a CSV table. */
  rest: string | null;
}

interface Export {
  message: string;
  /** False if the file is there already, and replacing it would lose work. */
  written: boolean;
}

interface Requests {
  status: [{ uri: string }, Status | null];
  catalogues: [{ uri?: string }, Catalogue[]];
  newFile: [NewFile, { snippet: string }];
  bumpVersion: [Scope, Proposal & Compared];
  changes: [Scope, Compared & { markdown?: string; message?: string }];
  release: [Scope, { message: string }];
  sheet: [{ uri: string }, { html: string }];
  exportTable: [Scope & { output: string; force: boolean }, Export];
  applyTable: [TableChoices & { table: string }, TablePlan];
  /** With `save`, the server writes the closed files. The answer is the edit for the others. */
  write: [{ changes: FileChange[]; undo: boolean; save: boolean }, WorkspaceEdit];
}

export function ask<Name extends keyof Requests>(
  client: LanguageClient,
  name: Name,
  params: Requests[Name][0],
): Promise<Requests[Name][1]> {
  return client.sendRequest(`muster/${name}`, params);
}
