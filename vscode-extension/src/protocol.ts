import { RequestType, type WorkspaceEdit } from "vscode-languageclient/node";

export const LANGUAGE = "muster";

export const DOCUMENTS = [
  { scheme: "file", language: LANGUAGE },
  { scheme: "untitled", language: LANGUAGE },
];

export interface Status {
  kind: "catalogue" | "list";
  /** A catalogue's code, or a list's id. */
  code?: string | null;
  points: number | null;
  limit: number | null;
  legal: boolean;
  errors: number;
}

export interface Catalogue {
  uri: string;
  code: string;
  name: string;
  version: string;
}

export type NewFile = { kind: "catalogue" } | { kind: "list"; catalogue: string };

interface File {
  uri: string;
}

/** What a job would change, if anything, and what to tell the user about it. */
export interface Proposal {
  edit: WorkspaceEdit | null;
  message: string;
}

export const requests = {
  status: new RequestType<File, Status | null, void>("muster/status"),
  catalogues: new RequestType<object, Catalogue[], void>("muster/catalogues"),
  newFile: new RequestType<NewFile, { snippet: string }, void>("muster/newFile"),
  bumpVersion: new RequestType<File, Proposal, void>("muster/bumpVersion"),
  changes: new RequestType<File, { markdown: string }, void>("muster/changes"),
  sheet: new RequestType<File, { html: string }, void>("muster/sheet"),
  exportTable: new RequestType<{ output: string; uri?: string }, { message: string }, void>(
    "muster/exportTable",
  ),
  applyTable: new RequestType<{ table: string }, Proposal, void>("muster/applyTable"),
};
