import { execFileSync } from "node:child_process";
import path from "node:path";
import { expect, test } from "@playwright/test";
import { asciiOf, isOtherJson, isOurs } from "../../src/kinds";
import { VENV } from "../scratch";

const CORE_VERDICTS = `
import itertools, json
from muster.model.schema import ARMY_LIST, CATALOGUE, RULES_FILE
from muster.reading.document import Document

keys = sorted({*ARMY_LIST.keys, *CATALOGUE.keys, *RULES_FILE.keys, "$schema", "foreign"})
choices = [each for size in range(5) for each in itertools.combinations(keys, size)]
wholes = [json.dumps(dict.fromkeys(each)) for each in choices]
texts = [
    text
    for whole in wholes
    for text in (whole, whole[:-1], "[" + whole, "[" + whole[1:], f"[[{whole}, {wholes[-1]}]]")
]
print(json.dumps([[text, bool(Document(text).reading.kind)] for text in texts]))
`;

test("any choice of keys gets the core's verdict, whole, cut short or behind a bracket", () => {
  const output = execFileSync(path.join(VENV, "python"), ["-c", CORE_VERDICTS], {
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  const verdicts = JSON.parse(output) as [string, boolean][];
  expect(verdicts.some(([, ours]) => ours)).toBe(true);
  const disagreements = verdicts.filter(([text, ours]) => isOurs("a.json", text) !== ours);
  expect(disagreements.slice(0, 10)).toEqual([]);
});

test("a catalogue over the engine's limit is ours, even with its version last", () => {
  const text = JSON.stringify({ code: "a", units: ["x".repeat(4_200_000)], version: "1" });
  expect(isOurs("a.json", text)).toBe(true);
});

test("a file stops being ours when it is replaced, and not while it is retyped", () => {
  expect(isOtherJson("a.json", '{"name": "shop", "private": true, "scripts": {}}')).toBe(true);
  expect(isOtherJson("a.json", '{"code": "a", "name": "A", "versio": "1", "units": [')).toBe(false);
  expect(isOtherJson("a.json", "")).toBe(false);
});

test("the suffix decides, whatever the content", () => {
  expect(isOurs("/game/New.Catalogue.json", "")).toBe(true);
  expect(isOurs("/game/list.json", "")).toBe(false);
});

test("only top-level keys count, however they are spelled", () => {
  expect(isOurs("a.json", '{"schema": {"detachment_types": []}}')).toBe(false);
  expect(isOurs("a.json", '{"a": "}", "b": {"detachment_types": x')).toBe(false);
  expect(isOurs("a.json", "{catalogue: 1, “points_limit”: 2}")).toBe(true);
  expect(isOurs("a.json", '["x", {"catalogue_version": 1}]')).toBe(false);
  expect(isOurs("a.json", '["catalogue_version"]')).toBe(false);
  expect(isOurs("a.json", '{"\\u0063atalogue_version": "1"}')).toBe(true);
});

test("a list saved in another encoding is still noticed", () => {
  for (const encoding of ["utf8", "utf16le", "latin1"] as const) {
    const bytes = Buffer.from('\ufeff{"name": "Café", "catalogue_version": "1"}', encoding);
    expect(isOurs("a.json", asciiOf(bytes)), encoding).toBe(true);
  }
});
