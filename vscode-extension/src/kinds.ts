// The twin of core/muster/reading/kinds.py. It only decides whether the server is worth starting.

export const LARGEST_FILE = 4 * 1024 * 1024;

const TELLING_NAME = /\.(catalogue|list)\.json$/i;
const ESCAPED_LETTER = /\\u00[567]/;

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
  try {
    const root: unknown = JSON.parse(text);
    return root instanceof Object && hasTellingKeys((key) => key in root);
  } catch {
    // In broken JSON the depth of a key is a guess, which is left to the server.
    return hasTellingKeys((key) => new RegExp(`\\b${key}\\W?\\s*:`).test(text));
  }
}

/** The ASCII of a saved file, which holds the keys whether it is UTF-8, UTF-16 or Latin-1. */
export function asciiOf(bytes: Buffer): string {
  return bytes.toString("latin1").replace(/[^\t\n\r -~]/g, "");
}
