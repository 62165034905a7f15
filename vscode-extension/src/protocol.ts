import { RequestType, type WorkspaceEdit } from "vscode-languageclient/node";

export const DOCUMENTS = [
  { scheme: "file", language: "json" },
  { scheme: "untitled", language: "json" },
  // Some people have VS Code treat every .json file as JSON with comments.
  { scheme: "file", language: "jsonc", pattern: "**/*.json" },
];

export interface Status {
  kind: "catalogue" | "list";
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

export const requests = {
  status: new RequestType<File, Status | null, void>("muster/status"),
  catalogues: new RequestType<object, Catalogue[], void>("muster/catalogues"),
  newFile: new RequestType<NewFile, { snippet: string }, void>("muster/newFile"),
  bumpVersion: new RequestType<File, WorkspaceEdit, void>("muster/bumpVersion"),
  changes: new RequestType<File, { markdown: string }, void>("muster/changes"),
};
