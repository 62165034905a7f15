// The twin of core/muster/reading/kinds.py. It decides which files get our language.

const OUR_KEYS = new Set([
  ...["$schema", "code", "name", "version", "units", "detachment_types", "constraints"],
  ...["min_detachments", "max_detachments"],
  ...["id", "catalogue", "catalogue_version", "points_limit", "detachments"],
  "army_rules",
]);

const TELLING_NAME = /\.(catalogue|list)\.json$/i;
const ESCAPED_LETTER = /\\u00[567]/;
const IN_ARRAY = /^\s*\[\s*[[\]{]/;
const TOKEN =
  /(?<opener>[{[])|(?<closer>[}\]])|(?:"(?<string>[^"\\\n]*(?:\\.[^"\\\n]*)*)"?|(?<word>\w+)['"”’]?)(?<colon>\s*:)?/g;

function hasTellingKeys(has: (key: string) => boolean): boolean {
  return (
    has("army_rules") ||
    has("detachment_types") ||
    has("catalogue_version") ||
    (has("units") && has("code") && has("version")) ||
    (has("catalogue") && (has("points_limit") || has("detachments")))
  );
}

export function isOurs(path: string, text: string): boolean {
  if (TELLING_NAME.test(path)) return true;
  if (!hasTellingKeys((key) => text.includes(key)) && !ESCAPED_LETTER.test(text)) return false;
  const inArray = IN_ARRAY.test(text);
  const keys = new Set<string>();
  for (const key of topLevelKeys(text)) {
    keys.add(key);
    if (!inArray && hasTellingKeys((each) => keys.has(each))) return true;
  }
  // Other people's files are often arrays of records, so in one, foreign keys rule ours out.
  const foreign = [...keys].filter((key) => !OUR_KEYS.has(key)).length;
  const isTelling = keys.has("detachment_types") || keys.has("catalogue_version");
  if (foreign && !(isTelling && 3 * foreign < keys.size)) return false;
  return hasTellingKeys((key) => keys.has(key));
}

/** Whether a file that was ours has become something else, and isn't just half-typed. */
export function isOtherJson(path: string, text: string): boolean {
  if (isOurs(path, text)) return false;
  const keys = [...topLevelKeys(text)];
  return keys.filter((key) => !OUR_KEYS.has(key)).length > keys.length / 2;
}

/** Reads damaged JSON too: keys with no quotes or the wrong ones, and square brackets in front. */
function* topLevelKeys(text: string): Generator<string> {
  const body = text.replace(/^[\s[\]]*/, "");
  const inArray = IN_ARRAY.test(text);
  let depth = body.startsWith("{") ? 0 : 1;
  for (const { groups = {} } of body.matchAll(TOKEN)) {
    if (groups.opener) depth++;
    if (groups.closer && --depth === 0 && inArray) return;
    if (groups.colon && depth <= 1) yield groups.word ?? unescaped(groups.string ?? "");
  }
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
