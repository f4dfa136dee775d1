import "./page.js";
import assert from "node:assert/strict";
import { mock, test } from "node:test";
import * as edits from "#static/annotate/edits.js";
import { at, editorOf, entity, inWords, link } from "./notes.js";

// A message hides itself after some seconds, which the process would wait for.
mock.timers.enable({ apis: ["setTimeout"] });

const suggested = { suggested: true };
const [aspirin, warfarin] = [entity("aspirin", "Drug"), entity("warfarin", "Drug")];
const [dose, rash, fever] = [
  entity("75 mg", "Dose"),
  entity("rash", "Sign"),
  entity("fever", "Sign"),
];
const message = () => document.getElementById("message").textContent;
const linksOf = (editor) => inWords(editor.markup).slice(editor.markup.entities.length);

function label(editor, words, name) {
  editor.select({ span: at(words) });
  edits.applyLabel(editor, name);
}

test("a label marks the selected words, and selects the new entity", () => {
  const editor = editorOf();
  label(editor, "aspirin", "Drug");
  assert.deepEqual(inWords(editor.markup), ["aspirin Drug"]);
  assert.equal(editor.entity, editor.markup.entities[0]);
});

test("a label with nothing selected changes nothing, and says why", () => {
  const editor = editorOf();
  edits.applyLabel(editor, "Drug");
  assert.equal(editor.canUndo, false);
  assert.match(message(), /Select some words first/);
});

test("the same words replace a suggestion's label, but stand beside a person's own", () => {
  const editor = editorOf([entity("rash", "Dose", suggested), fever]);
  label(editor, "rash", "Sign");
  label(editor, "fever", "Dose");
  assert.deepEqual(inWords(editor.markup), ["fever Dose", "fever Sign", "rash Sign"]);
});

test("marking over a suggestion corrects its edges, and keeps its links", () => {
  const editor = editorOf(
    [aspirin, entity("75", "Dose", suggested)],
    [link("75", "dose", "aspirin", suggested)],
  );
  label(editor, "75 mg", "Dose");
  assert.deepEqual(inWords(editor.markup), ["75 mg Dose", "aspirin Drug", "75 mg -dose> aspirin?"]);
});

test("a link that a new label removes is reported", () => {
  const editor = editorOf([aspirin, dose], [link("75 mg", "dose", "aspirin")]);
  editor.select({ id: "75 mg" });
  edits.applyLabel(editor, "Sign");
  assert.equal(message(), "Removed a link that did not fit Sign.");
});

test("resizing moves the outer edges of an entity in parts", () => {
  const editor = editorOf([{ ...rash, fragments: [at("red"), at("rash")] }]);
  editor.select({ id: "rash" });
  edits.resize(editor, 0, -1);
  edits.resize(editor, 1, 1);
  assert.deepEqual(inWords(editor.markup), ["a red+rash and Sign"]);
});

test("a part is taken out with its spaces, added again, and never the last one", () => {
  const editor = editorOf([entity("red itchy rash", "Sign")]);
  const toggle = (words) => {
    edits.togglePart(editor, editor.markup.entities[0], at(words));
    return inWords(editor.markup)[0];
  };
  assert.deepEqual(["itchy", "red", "rash", "fever"].map(toggle), [
    "red+rash Sign",
    "rash Sign",
    "rash Sign",
    "rash+fever Sign",
  ]);
});

test("an attribute is set, replaced and cleared, and proposed ones are accepted with it", () => {
  const editor = editorOf([{ ...rash, proposed: { negated: "true" } }]);
  const toggle = (value) => {
    edits.toggleAttribute(editor, editor.markup.entities[0], { name: "severity", value });
    return editor.entity.attributes.severity;
  };
  assert.deepEqual(["mild", "severe", "severe"].map(toggle), ["mild", "severe", undefined]);
  assert.deepEqual([editor.entity.attributes, editor.entity.proposed], [{ negated: "true" }, {}]);
});

test("removing a link leaves its ends, and removing an entity leaves its words selected", () => {
  const editor = editorOf([aspirin, dose], [link("75 mg", "dose", "aspirin")]);
  editor.select({ id: editor.markup.relations[0].id });
  edits.remove(editor);
  assert.deepEqual(inWords(editor.markup), ["75 mg Dose", "aspirin Drug"]);
  editor.select({ id: "aspirin" });
  edits.remove(editor);
  assert.deepEqual([inWords(editor.markup), editor.span], [["75 mg Dose"], at("aspirin")]);
});

test("a new link takes the type most used between such labels", () => {
  const editor = editorOf([aspirin, warfarin, rash, fever], [link("aspirin", "treats", "fever")]);
  edits.link(editor, rash, warfarin);
  assert.deepEqual(linksOf(editor), ["aspirin -treats> fever", "warfarin -treats> rash"]);
});

test("a second link between the same two must be asked for twice", () => {
  const editor = editorOf([aspirin, rash], [link("aspirin", "causes", "rash")]);
  edits.link(editor, aspirin, rash);
  assert.deepEqual(linksOf(editor), ["aspirin -causes> rash"]);
  edits.link(editor, aspirin, rash);
  assert.deepEqual(linksOf(editor), ["aspirin -causes> rash", "aspirin -treats> rash"]);
});

test("labels that allow no link get none", () => {
  const editor = editorOf([dose, rash]);
  edits.link(editor, dose, rash);
  assert.deepEqual(linksOf(editor), []);
  assert.equal(message(), "The labels allow no link between Dose and Sign.");
});

test("the next type goes round", () => {
  const editor = editorOf([aspirin, rash], [link("aspirin", "causes", "rash")]);
  editor.select({ id: editor.markup.relations[0].id });
  edits.nextType(editor);
  assert.deepEqual(linksOf(editor), ["aspirin -treats> rash"]);
  edits.nextType(editor);
  assert.deepEqual(linksOf(editor), ["aspirin -causes> rash"]);
});

test("a link flips only if it has a direction and the schema allows the other", () => {
  const editor = editorOf([aspirin, warfarin, rash, fever]);
  assert.deepEqual(edits.flipped(editor, link("rash", "causes", "fever")), {
    label: "causes",
    head: "fever",
    tail: "rash",
  });
  assert.equal(edits.flipped(editor, link("aspirin", "causes", "rash")), undefined);
  assert.equal(edits.flipped(editor, link("aspirin", "with", "warfarin")), undefined);
});

test("an answer leaves a pair with that one link or none, and other pairs alone", () => {
  const links = [link("aspirin", "causes", "rash"), link("aspirin", "causes", "fever")];
  const editor = editorOf([aspirin, rash, fever], links, { pair: ["aspirin", "rash"] });
  edits.answerPair(editor, { label: "treats", head: "aspirin", tail: "rash" });
  assert.deepEqual(linksOf(editor), ["aspirin -causes> fever", "aspirin -treats> rash"]);
  edits.answerPair(editor, null);
  assert.deepEqual(linksOf(editor), ["aspirin -causes> fever"]);
});
