import assert from "node:assert/strict";
import { test } from "node:test";
import { Rules } from "#static/annotate/rules.js";
import { entity, LABELS, link, rules } from "./notes.js";

const [aspirin, warfarin] = [entity("aspirin", "Drug"), entity("warfarin", "Drug")];
const [dose, rash, fever] = [
  entity("75 mg", "Dose"),
  entity("rash", "Sign"),
  entity("fever", "Sign"),
];
const choices = (a, b) => rules.linkChoices(a, b).map((c) => `${c.head} ${c.label} ${c.tail}`);

test("links point the way that the schema says, those from the first entity first", () => {
  assert.deepEqual(choices(aspirin, dose), ["75 mg dose aspirin"]);
  assert.deepEqual(choices(fever, rash), ["fever causes rash", "rash causes fever"]);
  assert.deepEqual(choices(dose, rash), []);
});

test("a two-way link is offered once, and is the same either way round", () => {
  assert.deepEqual(choices(aspirin, warfarin), ["aspirin with warfarin"]);
  assert.equal(rules.same(link("a", "with", "b"), link("b", "with", "a")), true);
  assert.equal(rules.same(link("a", "causes", "b"), link("b", "causes", "a")), false);
});

test("a two-way link between two labels is allowed from either", () => {
  const relations = [{ name: "near", arguments: [["Dose", "Sign"]], symmetric: true }];
  const twoWay = new Rules({ labels: { ...LABELS, relations } });
  assert.deepEqual(twoWay.linkChoices(rash, dose), [
    { label: "near", head: "rash", tail: "75 mg" },
  ]);
});

test("an entity cannot be linked to itself", () => {
  assert.equal(rules.canLink(rash, fever), true);
  assert.equal(rules.canLink(rash, rash), false);
});

test("a label is offered each value of the attributes that apply to it", () => {
  const offered = (label) => rules.attributeChoices(label).map((c) => `${c.name}=${c.value}`);
  assert.deepEqual(offered("Sign"), ["negated=true", "severity=mild", "severity=severe"]);
  assert.deepEqual(offered("Dose"), []);
});

test("a task with fewer labels keeps the project's keys and colours", () => {
  const few = new Rules({ labels: LABELS }, { entities: [{ name: "Dose" }] });
  assert.deepEqual(few.entities, [rules.label("Dose")]);
  assert.equal(few.canLink(aspirin, dose), false);
  assert.deepEqual(few.attributes, []);
});
