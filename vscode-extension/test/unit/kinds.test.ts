import { execFileSync } from "node:child_process";
import path from "node:path";
import { expect, test } from "@playwright/test";
import { asciiOf, isCatalogueOrList } from "../../src/kinds";
import { EXTENSION } from "../scratch";

const CORE_VERDICTS = `
import itertools, json
from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue
from muster.reading.kinds import kind_by_keys

keys = sorted({*ArmyList.__struct_encode_fields__, *Catalogue.__struct_encode_fields__})
choices = [each for size in range(5) for each in itertools.combinations(keys, size)]
print(json.dumps([[json.dumps(dict.fromkeys(each)), bool(kind_by_keys(each))] for each in choices]))
`;

test("any choice of keys gets the core's verdict, whole or cut short", () => {
  const python = path.join(EXTENSION, "../.venv/bin/python");
  const output = execFileSync(python, ["-c", CORE_VERDICTS], { encoding: "utf8" });
  const verdicts = JSON.parse(output) as [string, boolean][];
  expect(verdicts.some(([, ours]) => ours)).toBe(true);
  const disagreements = verdicts.filter(([text, ours]) =>
    [text, text.slice(0, -1)].some((each) => isCatalogueOrList("a.json", each) !== ours),
  );
  expect(disagreements).toEqual([]);
});

test("the suffix decides, whatever the content", () => {
  expect(isCatalogueOrList("/game/New.Catalogue.json", "")).toBe(true);
  expect(isCatalogueOrList("/game/list.json", "")).toBe(false);
});

test("only top-level keys count, however they are spelled", () => {
  expect(isCatalogueOrList("a.json", '{"schema": {"detachment_types": []}}')).toBe(false);
  expect(isCatalogueOrList("a.json", '{"a": "}", "b": {"detachment_types": x')).toBe(false);
  expect(isCatalogueOrList("a.json", "{catalogue: 1, “points_limit”: 2}")).toBe(true);
  expect(isCatalogueOrList("a.json", '["catalogue_version"]')).toBe(false);
  expect(isCatalogueOrList("a.json", '{"\\u0063atalogue_version": "1"}')).toBe(true);
});

test("a list saved in another encoding is still noticed", () => {
  for (const encoding of ["utf8", "utf16le", "latin1"] as const) {
    const bytes = Buffer.from('\ufeff{"name": "Café", "catalogue_version": "1"}', encoding);
    expect(isCatalogueOrList("a.json", asciiOf(bytes)), encoding).toBe(true);
  }
});
