import { expect, test } from "@playwright/test";
import { findTwins, type Mark } from "../../src/repeats/twins";

/** In the text, «…» is one of our syntax errors and ‹…› one of VS Code's. Gives ours that stay. */
function kept(marked: string, theirRule = "syntax"): string[] {
  const plain = (part: string) => part.replace(/[«»‹›]/g, "");
  const marks = (pattern: RegExp, rule: string): Mark[] =>
    [...marked.matchAll(pattern)].map(({ 0: token, index }) => {
      const start = plain(marked.slice(0, index)).length;
      return { start, end: start + plain(token).length, rule };
    });
  const text = plain(marked);
  const ours = marks(/«.*?»/g, "syntax");
  const twins = findTwins(text, ours, marks(/‹.*?›/g, theirRule));
  return ours.filter((our) => !twins.has(our)).map(({ start, end }) => text.slice(start, end));
}

test("a slip marked on the same token, or across a gap, is a repeat", () => {
  expect(kept('{"a": «1»\n  ‹"b"›: [2«‹,›»], «"c"»: ‹}›')).toEqual([]);
});

test("an unclosed bracket is a repeat of the error that it causes further on", () => {
  expect(kept('{"a": «[»1, 2‹}›')).toEqual([]);
});

test("all stay while VS Code shows nothing", () => {
  expect(kept('{"a": [2«,»]}')).toEqual([","]);
});

test("a later slip stays when VS Code only echoes the first", () => {
  expect(kept('{"a": «‹True›», "b": «None», "c": ‹1›}')).toEqual(["None"]);
});

test("a lone surrogate stays, even beside one of VS Code's errors", () => {
  expect(kept('[«"\\ud800"»‹,›]')).toEqual(['"\\ud800"']);
});

test("a repeated key hides no syntax error", () => {
  expect(kept('{‹"a"›: «01», ‹"a"›: 2}', "duplicate-key")).toEqual(["01"]);
});
