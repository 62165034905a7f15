/** A diagnostic's place, as offsets into the text. */
export interface Mark {
  start: number;
  end: number;
  rule: string;
}

const NO_VALUE = /^[\s:,]*$/;

/**
 * For each of our problems that VS Code's JSON support shows too, the mark that shows it.
 * `theirs` go by our rule names, `syntax` and `duplicate-key`.
 */
export function findTwins<T extends Mark>(text: string, ours: T[], theirs: T[]): Map<T, T> {
  // A missing comma or value is marked on the token before the gap by us, and after it by VS Code.
  const isBeside = (our: T, their: T) =>
    their.rule === our.rule &&
    their.end >= our.start &&
    NO_VALUE.test(text.slice(our.end, their.start));

  const comparable = ours
    .filter((our) => !holdsLoneSurrogate(text.slice(our.start, our.end)))
    .sort((a, b) => a.start - b.start);
  const twins = new Map<T, T>();
  for (const our of comparable) {
    const twin = theirs.find((their) => isBeside(our, their));
    if (twin) twins.set(our, twin);
  }

  // VS Code can't miss the first slip, though it may stumble far from an unclosed bracket. Its later
  // errors may be mere echoes of that one, so from a distance they prove nothing.
  const first = comparable.find(({ rule }) => rule === "syntax");
  if (first && !twins.has(first)) {
    const taken = new Set(twins.values());
    const twin = theirs.find((their) => their.rule === "syntax" && !taken.has(their));
    if (twin) twins.set(first, twin);
  }
  return twins;
}

/** The one syntax fault that VS Code's parser accepts and the engine doesn't. */
function holdsLoneSurrogate(token: string): boolean {
  try {
    return /\p{Surrogate}/u.test(String(JSON.parse(token)));
  } catch {
    return false;
  }
}
