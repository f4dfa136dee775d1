// The labels as they are being edited, and the change that saving them makes.
//
// Relations and attributes point at entity labels by `id`, so a name can change freely.
// `sources` are the saved names whose work an item holds: none if it is new, several after a merge.

import { completeSchema, PALETTE } from "../shared/labels.js";

export const LAYERS = ["entities", "relations", "attributes"];
/** Lower-case letters are the annotation screen's commands. */
export const KEYS = [..."1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
export const NOUNS = { entities: "entity label", relations: "relation", attributes: "attribute" };

let lastId = 0;
const unique = (values) => [...new Map(values.map((value) => [String(value), value])).values()];
const named = (items, name) => items.find((item) => item.name === name);
export const entityOf = (draft, id) => draft.entities.find((entity) => entity.id === id);
export const inUse = (items) => items.filter((item) => !item.retired);

export const livePairs = (draft, relation) =>
  relation.arguments.filter((pair) => pair.every((id) => !entityOf(draft, id).retired));
export const liveLabels = (draft, attribute) =>
  attribute.labels.filter((id) => !entityOf(draft, id).retired);

/** Whether every entity label it applies to is retired. It comes back when one of them does. */
export function dormant(draft, item) {
  if (item.arguments) return item.arguments.length > 0 && !livePairs(draft, item).length;
  return item.labels?.length > 0 && !liveLabels(draft, item).length;
}

/** An item of a schema record, pointing at this draft's entity labels. */
function linked(draft, item) {
  const id = (name) => named(draft.entities, name).id;
  return {
    ...item,
    ...(item.arguments && { arguments: item.arguments.map((pair) => pair.map(id)) }),
    ...(item.labels && { labels: item.labels.map(id) }),
  };
}

export function fromProject(project) {
  const [current, known] = [completeSchema(project.labels), completeSchema(project.known)];
  const draft = { revision: project.schema_revision };
  for (const layer of LAYERS) {
    draft[layer] = known[layer].map((saved) => {
      const live = named(current[layer], saved.name);
      const item = { ...linked(draft, saved), id: ++lastId, sources: [saved.name] };
      if (layer === "entities") Object.assign(item, live ?? { key: null });
      return { ...item, retired: !live && !dormant(draft, item) };
    });
  }
  return draft;
}

const unused = (choices, draft, field) =>
  choices.find(
    (choice) =>
      !inUse(draft.entities).some(
        (entity) => entity[field]?.toUpperCase() === choice.toUpperCase(),
      ),
  );

export function add(draft, layer, given = {}) {
  const defaults = {
    entities: { colour: unused(PALETTE, draft, "colour") ?? PALETTE[0], key: null, head: false },
    relations: { arguments: [], symmetric: false },
    attributes: { labels: [], values: [] },
  };
  const item = {
    name: "",
    description: "",
    ...defaults[layer],
    ...given,
    id: ++lastId,
    sources: [],
    retired: true,
  };
  draft[layer].push(item);
  restore(draft, item);
  return item;
}

export function restore(draft, item) {
  if ("key" in item) item.key = unused([item.key ?? [], KEYS].flat(), draft, "key") ?? null;
  item.retired = false;
}

/** Point everything at the ids that `change` gives for each, which may be none. */
function repoint(draft, change) {
  for (const relation of draft.relations) {
    relation.arguments = unique(
      relation.arguments.map((pair) => pair.map(change)).filter((pair) => pair.every(Boolean)),
    );
  }
  for (const attribute of draft.attributes)
    attribute.labels = unique(attribute.labels.map(change).filter(Boolean));
}

/** A label that was never saved has no work to keep, so it simply goes. */
export function retire(draft, layer, item) {
  item.retired = true;
  if (item.sources.length) {
    item.name = item.sources[0];
    return;
  }
  if (layer === "entities") {
    // With no labels left, an attribute would come to apply to all of them.
    for (const attribute of draft.attributes.filter((a) => String(a.labels) === String(item.id))) {
      retire(draft, "attributes", attribute);
    }
    repoint(draft, (id) => (id === item.id ? null : id));
  }
  draft[layer] = draft[layer].filter((other) => other !== item);
}

function widen(target, other) {
  if (target.arguments) target.arguments = unique([...target.arguments, ...other.arguments]);
  if (target.labels) {
    target.labels =
      target.labels.length && other.labels.length
        ? unique([...target.labels, ...other.labels])
        : [];
    target.values = unique([...target.values, ...other.values]);
  }
}

/** A copy of the draft in which `source` has become part of `target`. */
export function merged(original, layer, source, target) {
  const draft = structuredClone(original);
  const into = draft[layer].find((item) => item.id === target.id);
  into.sources.push(...source.sources);
  widen(into, source);
  if (layer === "entities") repoint(draft, (id) => (id === source.id ? target.id : id));
  draft[layer] = draft[layer].filter((item) => item.id !== source.id);
  return draft;
}

/** The items in use that a template does not have. */
export const beyond = (draft, layer, template) =>
  inUse(draft[layer]).filter((item) => !named(template[layer], item.name));

export function applyTemplate(draft, record, replacing) {
  const template = completeSchema(record);
  for (const layer of replacing ? LAYERS.toReversed() : []) {
    for (const item of beyond(draft, layer, template)) retire(draft, layer, item);
  }
  for (const layer of LAYERS) {
    for (const given of template[layer].map((item) => linked(draft, item))) {
      const mine = named(draft[layer], given.name);
      if (!mine) add(draft, layer, given);
      else {
        widen(mine, given);
        mine.description ||= given.description;
        if (mine.retired) restore(draft, mine);
      }
    }
  }
}

/** Give the template's yes-or-no attributes to the main labels, or to all if none is main. */
export function addDenials(draft, record) {
  const labels = inUse(draft.entities)
    .filter((entity) => entity.head)
    .map((entity) => entity.name);
  const flags = completeSchema(record).attributes.filter((attribute) => !attribute.values.length);
  applyTemplate(
    draft,
    { entities: [], attributes: flags.map((flag) => ({ ...flag, labels })) },
    false,
  );
}

const active = (draft, layer) => inUse(draft[layer]).filter((item) => !dormant(draft, item));

/** The body of `PUT /api/schema`. */
export function toChange(draft) {
  const name = (id) => entityOf(draft, id).name;
  const record = ({ id, sources, retired, colour, key, ...item }) => ({
    ...item,
    ...(colour && { colour }),
    ...(key && { key }),
    ...(item.arguments && { arguments: livePairs(draft, item).map((pair) => pair.map(name)) }),
    ...(item.labels && { labels: liveLabels(draft, item).map(name) }),
  });
  const moves = (item) =>
    item.sources.filter((source) => source !== item.name).map((source) => [source, item.name]);
  const byLayer = (make) =>
    Object.fromEntries(LAYERS.map((layer) => [layer, make(active(draft, layer))]));
  return {
    revision: draft.revision,
    labels: byLayer((items) => items.map(record)),
    renames: byLayer((items) => Object.fromEntries(items.flatMap(moves))),
  };
}

/** Why the draft cannot be saved, and the item at fault. Null if it can be. */
export function fault(draft) {
  for (const layer of LAYERS) {
    for (const item of active(draft, layer)) {
      const twin = draft[layer].find((other) => other !== item && other.name === item.name);
      const problem = (message) => ({ item, message });
      if (!item.name) return problem(`Give the new ${NOUNS[layer]} a name, or remove it.`);
      if (twin?.retired)
        return problem(`“${item.name}” is retired. Restore it, or choose another name.`);
      if (twin)
        return problem(
          `There are two called “${item.name}”. Choose another name, or use Merge to make them one.`,
        );
      if (item.arguments?.length === 0) return problem(`Choose what “${item.name}” links.`);
    }
  }
  return null;
}
