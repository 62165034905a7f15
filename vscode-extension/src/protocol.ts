import { RequestType } from "vscode-languageclient/node";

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
  /** False when a list has no verdict, as when an own constraint fails on it. */
  checked: boolean;
  errors: number;
}

export const statusRequest = new RequestType<{ uri: string }, Status | null, void>("muster/status");
