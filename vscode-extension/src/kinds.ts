// The twin of core/muster/reading/kinds.py. It decides which files get our language.

const TELLING_NAME = /\.(catalogue|list)\.json$/i;
const ESCAPED_LETTER = /\\u00[567]/;
const TOKEN =
  /(?<opener>[{[])|(?<closer>[}\]])|(?:"(?<string>[^"\\\n]*(?:\\.[^"\\\n]*)*)"?|(?<word>\w+)['"”’]?)(?<colon>\s*:)?/g;

function hasTellingKeys(has: (key: string) => boolean): boolean {
  return (
    has("detachment_types") ||
    has("catalogue_version") ||
    (has("units") && has("code") && has("version")) ||
    (has("catalogue") && (has("points_limit") || has("detachments")))
  );
}

export function isCatalogueOrList(path: string, text: string): boolean {
  if (TELLING_NAME.test(path)) return true;
  if (!hasTellingKeys((key) => text.includes(key)) && !ESCAPED_LETTER.test(text)) return false;
  const keys = topLevelKeys(text);
  return hasTellingKeys((key) => keys.has(key));
}

/** Whether a file that was ours has become something else, and isn't just half-typed. */
export function isOtherJson(path: string, text: string): boolean {
  if (isCatalogueOrList(path, text)) return false;
  return [...topLevelKeys(text)].length > 2;
}

/** Reads half-typed JSON too, whose keys may lack quotes or have the wrong ones. */
function topLevelKeys(text: string): Set<string> {
  const keys = new Set<string>();
  // An array around the file, or a stray "[" before it, doesn't hide the keys.
  let depth = /^\s*\[\s*\{/.test(text) ? -1 : 0;
  for (const { groups = {} } of text.matchAll(TOKEN)) {
    if (groups.opener) depth++;
    if (groups.closer) depth--;
    if (groups.colon && depth <= 1) keys.add(groups.word ?? unescaped(groups.string ?? ""));
  }
  return keys;
}

function unescaped(key: string): string {
  return key.replace(/\\u([\da-f]{4})/gi, (_, hex: string) =>
    String.fromCharCode(parseInt(hex, 16)),
  );
}

/** The ASCII of a saved file, which holds the keys whether it is UTF-8, UTF-16 or Latin-1. */
export function asciiOf(bytes: Buffer): string {
  return bytes.toString("latin1").replace(/[^\t\n\r -~]/g, "");
}
