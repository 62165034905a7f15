import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import type { Buttons } from "../advice";
import { ask } from "../protocol";
import type { Jobs } from "./edits";
import { pickScope } from "./picking";
import { showChangesReport, showOutcome } from "./reports";

const ALL_CHANGED = "All changed catalogues";
const UNPUBLISHED = "Nothing is published yet, so changes count only from when Muster started.";

export async function bumpVersion(jobs: Jobs): Promise<void> {
  const { client } = jobs;
  const scope = await pickScope(client, "Which catalogue gets a new version?", ALL_CHANGED);
  if (!scope) return;
  const proposal = await ask(client, "bumpVersion", { uri: scope.uri });
  await jobs.carryOut(proposal, { buttons: proposal.canPublish ? publishing(client) : {} });
}

export async function showChanges(client: LanguageClient): Promise<void> {
  const scope = await pickScope(client, "Show which catalogue's changes?", ALL_CHANGED);
  if (!scope) return;
  // Only a report on the whole workspace tells of a catalogue that was deleted.
  const isWhole = scope.isOnlyOne && isInWorkspace(scope.uri);
  const uri = isWhole ? undefined : scope.uri;
  const { markdown, message, canPublish } = await ask(client, "changes", { uri });
  if (markdown) await showChangesReport(markdown);
  const notice = message ?? (canPublish && UNPUBLISHED);
  if (notice) await showOutcome(notice, canPublish ? publishing(client) : {});
}

export async function markAsPublished(client: LanguageClient): Promise<void> {
  const scope = await pickScope(client, "Which catalogue do players have now?", "All catalogues");
  if (scope) await showOutcome((await ask(client, "release", { uri: scope.uri })).message);
}

function isInWorkspace(uri?: string): boolean {
  return !uri || vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(uri)) !== undefined;
}

function publishing(client: LanguageClient): Buttons {
  return { "Mark as Published": () => markAsPublished(client) };
}
