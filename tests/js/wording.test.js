import "./page.js";
import assert from "node:assert/strict";
import { test } from "node:test";
import { brief, describe } from "#static/annotate/wording.js";
import * as final from "#static/results/final-words.js";
import { count, duration, listed } from "#static/shared/words.js";
import { editorOf, entity, link } from "./notes.js";

test("counts and lists read as English", () => {
  assert.deepEqual(
    [0, 1, 1200].map((n) => count(n, "entity", "entities")),
    ["0 entities", "1 entity", "1,200 entities"],
  );
  assert.equal(listed(["a", "b", "c"]), "a, b and c");
});

test("a duration takes the unit that suits it", () => {
  assert.deepEqual([0, 0.4, 59, 60, 3599, 5400].map(duration), [
    "0 s",
    "under 1 s",
    "59 s",
    "1 min",
    "1 h 0 min",
    "1 h 30 min",
  ]);
  assert.deepEqual([59, 60, 9000].map(final.duration), [
    "under a minute",
    "about 1 minute",
    "about 2.5 hours",
  ]);
});

test("a final model says what has changed since, if anything has", () => {
  assert.equal(final.changes({ changed_notes: 0, changed: [] }), "");
  assert.match(
    final.changes({ changed_notes: 2, changed: ["labels"] }),
    /^Changed since: confirmed work in 2 notes and the labels\./,
  );
});

test("text is cut between characters, never inside one", () => {
  assert.equal(brief("a\n 😀😀😀", 4), "a 😀…");
  assert.equal(brief("a 😀😀", 4), "a 😀😀");
});

test("entities and links are described with their words isolated", () => {
  const entities = [
    entity("aspirin", "Drug", { attributes: { negated: "true" } }),
    entity("warfarin", "Drug"),
  ];
  const editor = editorOf(entities);
  const said = (item) => describe(editor, item).replace(/“\u2068(.*?)\u2069”/g, "[$1]");
  assert.equal(said(entities[0]), "Drug: [aspirin], negated");
  assert.equal(
    said(link("aspirin", "with", "warfarin", { suggested: true })),
    "with: [aspirin] ↔ [warfarin] (suggested)",
  );
});
