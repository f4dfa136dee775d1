import assert from "node:assert/strict";
import { test } from "node:test";
import * as marks from "#static/annotate/markup.js";
import { at, entity, inWords, link, markupOf, rules } from "./notes.js";

const suggested = { suggested: true, score: 0.6 };
const [aspirin, dose, rash] = [
  entity("aspirin", "Drug"),
  entity("75 mg", "Dose"),
  entity("rash", "Sign"),
];
const dosed = markupOf([aspirin, dose], [link("75 mg", "dose", "aspirin")]);

test("an id finds an entity or a link, and only an entity where one is asked for", () => {
  const { id } = dosed.relations[0];
  assert.equal(marks.find(dosed, id), dosed.relations[0]);
  assert.equal(marks.findEntity(dosed, id), undefined);
  assert.equal(marks.entityOf(dosed, "aspirin"), aspirin);
  assert.throws(() => marks.entityOf(dosed, "rash"), TypeError);
});

test("reading order puts an outer entity before one that starts with it", () => {
  const ordered = marks.inReadingOrder([rash, entity("75", "Dose"), dose]);
  assert.deepEqual(
    ordered.map(({ id }) => id),
    ["75 mg", "75", "rash"],
  );
});

test("traits leave out what is false, and question what is proposed", () => {
  const attributes = { negated: "true", past: "false" };
  assert.deepEqual(marks.traits({ attributes, proposed: { severity: "mild" } }), [
    "negated",
    "severity: mild?",
  ]);
});

test("an edited suggestion becomes the person's own, and the old markup stays", () => {
  const before = markupOf([entity("rash", "Sign", suggested)]);
  const after = marks.putEntity(before, {
    ...before.entities[0],
    fragments: [at("rash"), at("red")],
  });
  assert.deepEqual(inWords(after), ["red+rash Sign"]);
  assert.equal(after.entities[0].score, null);
  assert.deepEqual(inWords(before), ["rash Sign?"]);
});

test("an entity moved onto its twin takes over the twin's links and attributes", () => {
  const twin = { ...rash, attributes: { negated: "true" } };
  const fever = entity("fever", "Sign");
  const links = [link("aspirin", "causes", "rash"), link("rash", "causes", "fever")];
  const after = marks.putEntity(markupOf([aspirin, twin, fever], links), {
    ...fever,
    fragments: rash.fragments,
  });
  assert.deepEqual(inWords(after), ["aspirin Drug", "rash Sign", "aspirin -causes> rash"]);
  assert.deepEqual(marks.find(after, "fever").attributes, { negated: "true" });
});

test("of two links with one id, the person's own stays", () => {
  const [own, offered] = [link("a", "dose", "b"), link("a", "dose", "b", suggested)];
  assert.deepEqual(marks.distinct([own, offered]), [own]);
  assert.deepEqual(marks.distinct([offered, own]), [own]);
});

test("a new label retypes a link whose type follows from the labels", () => {
  assert.equal(inWords(marks.relabel(dosed, dose, "Drug", rules)).at(-1), "75 mg -with> aspirin");
});

test("a new label drops a link whose type would be a guess", () => {
  assert.deepEqual(marks.relabel(dosed, dose, "Sign", rules).relations, []);
});

test("a new label drops the code, and the attributes that do not apply", () => {
  const coded = { ...rash, code: "R21", attributes: { negated: "true", severity: "mild" } };
  const [after] = marks.relabel(markupOf([coded]), coded, "Drug", rules).entities;
  assert.deepEqual([after.code, after.attributes], [null, { negated: "true" }]);
});

test("an entity's links go with it", () => {
  assert.deepEqual(inWords(marks.removeEntity(dosed, "aspirin")), ["75 mg Dose"]);
});

test("linking accepts both ends, and no other suggestion", () => {
  const offered = markupOf([aspirin, dose, rash].map((e) => ({ ...e, ...suggested })));
  const after = marks.putLink(offered, { label: "dose", head: "75 mg", tail: "aspirin" });
  assert.deepEqual(inWords(after), [
    "75 mg Dose",
    "aspirin Drug",
    "rash Sign?",
    "75 mg -dose> aspirin",
  ]);
});

test("a link is suggested only for a pair that has none", () => {
  const offer = [link("75 mg", "dose", "aspirin", suggested)];
  assert.deepEqual(marks.suggestLinks(markupOf([aspirin, dose]), offer).relations, offer);
  assert.equal(marks.suggestLinks(dosed, offer), dosed);
});

test("a removed link is not suggested again, after a resize or under new ids", () => {
  const removed = marks.removeLink(dosed, dosed.relations[0]);
  const resized = marks.putEntity(removed, { ...dose, fragments: [at("75")] });
  assert.deepEqual(marks.suggestLinks(resized, dosed.relations).relations, []);
  const reloaded = {
    ...removed,
    entities: [
      { ...aspirin, id: "a" },
      { ...dose, id: "b" },
    ],
  };
  assert.deepEqual(marks.suggestLinks(reloaded, [link("b", "dose", "a")]).relations, []);
});
