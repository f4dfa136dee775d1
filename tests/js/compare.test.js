import assert from "node:assert/strict";
import { test } from "node:test";
import { alike, combine, restrict } from "#static/annotate/compare.js";
import { Rules } from "#static/annotate/rules.js";
import { entity, inWords, LABELS, link, markupOf, rules } from "./notes.js";

const [aspirin, warfarin] = [entity("aspirin", "Drug"), entity("warfarin", "Drug")];
const [dose, rash] = [entity("75 mg", "Dose"), entity("rash", "Sign")];

test("versions are alike whatever their ids, and the direction of two-way links", () => {
  const mine = markupOf([aspirin, warfarin], [link("aspirin", "with", "warfarin")]);
  const theirs = markupOf([{ ...aspirin, id: "a" }, warfarin], [link("warfarin", "with", "a")]);
  assert.equal(alike(mine, theirs, rules), true);
});

test("an attribute, a suggestion or one more entity is a difference", () => {
  for (const entities of [
    [{ ...rash, attributes: { negated: "true" } }],
    [{ ...rash, suggested: true }],
    [rash, dose],
  ])
    assert.equal(alike(markupOf([rash]), markupOf(entities), rules), false);
});

test("combining keeps what each side added, and drops what either removed", () => {
  const [base, mine, theirs] = [
    [aspirin, warfarin],
    [aspirin, dose],
    [warfarin, rash],
  ].map((e) => markupOf(e));
  assert.deepEqual(inWords(combine(base, mine, theirs, rules)), ["75 mg Dose", "rash Sign"]);
});

test("my link brings back an end that they removed, though its id is taken", () => {
  const base = markupOf([aspirin, dose]);
  const mine = markupOf([aspirin, dose], [link("75 mg", "dose", "aspirin")]);
  const theirs = markupOf([aspirin, { ...rash, id: "75 mg" }]);
  const both = combine(base, mine, theirs, rules);
  assert.deepEqual(inWords(both), [
    "75 mg Dose",
    "aspirin Drug",
    "rash Sign",
    "75 mg -dose> aspirin",
  ]);
  assert.equal(new Set(both.entities.map(({ id }) => id)).size, 3);
});

test("a retired label takes its entities and their links", () => {
  const fewer = new Rules({ labels: { ...LABELS, entities: LABELS.entities.slice(0, 2) } });
  const links = [link("75 mg", "dose", "aspirin"), link("aspirin", "causes", "rash")];
  const kept = restrict(markupOf([aspirin, dose, rash], links), fewer);
  assert.deepEqual(inWords(kept), ["75 mg Dose", "aspirin Drug", "75 mg -dose> aspirin"]);
});
