import { RequestType, type WorkspaceEdit } from "vscode-languageclient/node";

export interface Catalogue {
  uri: string;
  code: string;
  name: string;
  version: string;
  /** Whether the file that was asked about is this catalogue, or a list for it. */
  active: boolean;
  archived: boolean;
}

export type NewFile = { kind: "catalogue" } | { kind: "list"; catalogue: string };

/** One catalogue, or without a URI, all of them. */
interface Scope {
  uri?: string;
}

/** What a job would change, if anything, and what to tell the user once it has. */
export interface Proposal {
  edit: WorkspaceEdit | null;
  message: string;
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
  canAdd: boolean;
}

interface Export {
  message: string;
  /** False if the file is there already, and replacing it would lose work. */
  written: boolean;
}

const request = <Params, Result>(name: string) =>
  new RequestType<Params, Result, void>(`muster/${name}`);

export const requests = {
  catalogues: request<{ uri?: string }, Catalogue[]>("catalogues"),
  newFile: request<NewFile, { snippet: string }>("newFile"),
  bumpVersion: request<Scope, Proposal>("bumpVersion"),
  changes: request<Scope, { markdown: string }>("changes"),
  sheet: request<{ uri: string }, { html: string }>("sheet"),
  exportTable: request<Scope & { output: string; force: boolean }, Export>("exportTable"),
  applyTable: request<TableChoices & { table: string }, TablePlan>("applyTable"),
};
