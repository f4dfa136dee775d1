import assert from "node:assert/strict";
import { test } from "node:test";
import * as drafts from "#static/setup/draft.js";
import { LABELS } from "./notes.js";

const open = (labels = LABELS) => drafts.fromProject({ labels, known: LABELS, schema_revision: 4 });
const item = (draft, layer, name) => draft[layer].find((each) => each.name === name);
const saved = (draft, layer) => drafts.toChange(draft).labels[layer];
const names = (draft, layer) => saved(draft, layer).map(({ name }) => name);

test("an untouched draft saves the same labels, and renames nothing", () => {
  const change = drafts.toChange(open());
  assert.equal(change.revision, 4);
  assert.deepEqual(change.renames, { entities: {}, relations: {}, attributes: {} });
  for (const layer of drafts.LAYERS) {
    assert.equal(change.labels[layer].length, LABELS[layer].length);
    assert.partialDeepStrictEqual(change.labels[layer], LABELS[layer]);
  }
});

test("a new name reaches the relations and attributes that use the label", () => {
  const draft = open();
  item(draft, "entities", "Drug").name = "Medicine";
  assert.deepEqual(drafts.toChange(draft).renames.entities, { Drug: "Medicine" });
  assert.deepEqual(saved(draft, "relations")[0].arguments, [["Dose", "Medicine"]]);
  assert.deepEqual(saved(draft, "attributes")[0].labels, ["Medicine", "Sign"]);
});

test("what needs a retired label is put away with it, and comes back with it", () => {
  const draft = open();
  const sign = item(draft, "entities", "Sign");
  drafts.retire(draft, "entities", sign);
  assert.deepEqual(names(draft, "relations"), ["dose", "with"]);
  assert.deepEqual(names(draft, "attributes"), ["negated"]);
  drafts.restore(draft, sign);
  assert.deepEqual(drafts.toChange(draft), drafts.toChange(open()));
});

test("a label that the project knows but does not use opens as retired", () => {
  const draft = open({ ...LABELS, relations: LABELS.relations.slice(1) });
  assert.deepEqual(
    draft.relations.map(({ retired }) => retired),
    [true, false, false, false],
  );
});

test("an unsaved label takes with it its pairs, and an attribute that was only for it", () => {
  const draft = open();
  const site = drafts.add(draft, "entities", { name: "Site" });
  drafts.add(draft, "attributes", { name: "left", labels: [site.id] });
  draft.relations[0].arguments.push([site.id, draft.entities[0].id]);
  drafts.retire(draft, "entities", site);
  assert.deepEqual(drafts.toChange(draft), drafts.toChange(open()));
});

test("a new label gets a key and a colour that no other has", () => {
  const draft = open();
  drafts.add(draft, "entities", { key: "1" });
  assert.deepEqual(
    draft.entities.map(({ key }) => key),
    ["2", "3", "1", "4"],
  );
  assert.equal(new Set(draft.entities.map(({ colour }) => colour)).size, 4);
});

test("a merge renames the source and joins pairs that become the same, in a copy", () => {
  const draft = open();
  const after = drafts.merged(
    draft,
    "entities",
    item(draft, "entities", "Sign"),
    item(draft, "entities", "Drug"),
  );
  assert.deepEqual(drafts.toChange(after).renames.entities, { Sign: "Drug" });
  assert.deepEqual(saved(after, "relations")[1].arguments, [["Drug", "Drug"]]);
  assert.deepEqual(names(draft, "entities"), ["Drug", "Dose", "Sign"]);
});

test("a template adds to the labels, or retires those that it lacks", () => {
  const template = { entities: [{ name: "Drug", description: "A medicine" }, { name: "Route" }] };
  const [added, replaced] = [open(), open()];
  drafts.applyTemplate(added, template, false);
  drafts.applyTemplate(replaced, template, true);
  assert.deepEqual(names(added, "entities"), ["Drug", "Dose", "Sign", "Route"]);
  assert.deepEqual(names(replaced, "entities"), ["Drug", "Route"]);
  assert.equal(saved(added, "entities")[0].description, "A medicine");
});

test("only yes-or-no attributes are added as denials, and to the main labels", () => {
  const draft = open();
  drafts.addDenials(draft, { attributes: [{ name: "past" }, { name: "side", values: ["left"] }] });
  assert.deepEqual(names(draft, "attributes"), ["negated", "severity", "past"]);
  assert.deepEqual(saved(draft, "attributes")[2].labels, ["Drug"]);
});

test("each reason not to save names the item at fault", () => {
  const draft = open();
  assert.equal(drafts.fault(draft), null);
  const added = drafts.add(draft, "relations");
  assert.equal(drafts.fault(draft).item, added);
  assert.match(drafts.fault(draft).message, /Give the new relation a name/);
  added.name = "route";
  assert.match(drafts.fault(draft).message, /Choose what “route” links/);
  added.name = "dose";
  assert.match(drafts.fault(draft).message, /There are two called “dose”/);
  drafts.retire(draft, "relations", draft.relations[0]);
  assert.match(drafts.fault(draft).message, /“dose” is retired/);
});
