// The labels as they are being edited, and the change that saving them makes.
//
// Relations and attributes point at entity labels by `id`, so a name can change freely.
// `sources` are the saved names whose work an item holds: none if it is new, several after a merge.

import { completeSchema, PALETTE } from "../shared/labels.js";
import { must } from "../shared/must.js";

/** @import { Project, Schema, SchemaRecord } from "../shared/labels.js" */

/**
 * @typedef {object} Common
 * @property {number} id
 * @property {string} name
 * @property {string} description
 * @property {string[]} sources
 * @property {boolean} retired
 */

/**
 * @typedef {{colour: string, key: string | null, head: boolean}} EntityFields
 * @typedef {{arguments: number[][], symmetric: boolean}} RelationFields
 * @typedef {{labels: number[], values: string[]}} AttributeFields
 * @typedef {Common & Partial<EntityFields & RelationFields & AttributeFields>} Item
 * @typedef {keyof Schema} Layer
 * @typedef {Record<Layer, Item[]> & {revision: number}} Draft
 */

/** @type {Layer[]} */
export const LAYERS = ["entities", "relations", "attributes"];
/** Lower-case letters are the annotation screen's commands. */
export const KEYS = [..."1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
export const NOUNS = { entities: "entity label", relations: "relation", attributes: "attribute" };

let lastId = 0;
/**
 * @template T
 * @param {T[]} values
 */
const unique = (values) => [...new Map(values.map((value) => [String(value), value])).values()];
/**
 * @template {{name: string}} T
 * @param {T[]} items
 * @param {string} name
 */
const named = (items, name) => items.find((item) => item.name === name);
/** @param {Draft} draft @param {number} id */
export const entityOf = (draft, id) => must(draft.entities.find((entity) => entity.id === id));
/** @param {Item[]} items */
export const inUse = (items) => items.filter((item) => !item.retired);

/** @param {Draft} draft @param {Item} relation */
export const livePairs = (draft, relation) =>
  must(relation.arguments).filter((pair) => pair.every((id) => !entityOf(draft, id).retired));
/** @param {Draft} draft @param {Item} attribute */
export const liveLabels = (draft, attribute) =>
  must(attribute.labels).filter((id) => !entityOf(draft, id).retired);

/**
 * Whether every entity label it applies to is retired. It comes back when one of them does.
 * @param {Draft} draft
 * @param {Item} item
 */
export function dormant(draft, item) {
  if (item.arguments) return item.arguments.length > 0 && !livePairs(draft, item).length;
  return Boolean(item.labels?.length) && !liveLabels(draft, item).length;
}

/**
 * An item of a schema record, pointing at this draft's entity labels.
 * @param {Draft} draft
 * @param {Schema[Layer][number]} item
 * @returns {Omit<Item, "id" | "sources" | "retired">}
 */
function linked(draft, item) {
  /** @param {string} name */
  const id = (name) => must(named(draft.entities, name)).id;
  if ("arguments" in item)
    return { ...item, arguments: item.arguments.map((pair) => pair.map(id)) };
  return "labels" in item ? { ...item, labels: item.labels.map(id) } : item;
}

/** @param {Project} project */
export function fromProject(project) {
  const [current, known] = [completeSchema(project.labels), completeSchema(project.known)];
  /** @type {Draft} */
  const draft = { revision: project.schema_revision, entities: [], relations: [], attributes: [] };
  for (const layer of LAYERS) {
    draft[layer] = known[layer].map((saved) => {
      const live = current[layer].find(({ name }) => name === saved.name);
      const item = { ...linked(draft, saved), id: ++lastId, sources: [saved.name], retired: false };
      if (layer === "entities") Object.assign(item, live ?? { key: null });
      return { ...item, retired: !live && !dormant(draft, item) };
    });
  }
  return draft;
}

/** @param {string[]} choices @param {Draft} draft @param {"colour" | "key"} field */
const unused = (choices, draft, field) =>
  choices.find(
    (choice) =>
      !inUse(draft.entities).some(
        (entity) => entity[field]?.toUpperCase() === choice.toUpperCase(),
      ),
  );

/** @param {Draft} draft @param {Layer} layer @param {Partial<Item>} given */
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

/** @param {Draft} draft @param {Item} item */
export function restore(draft, item) {
  if ("key" in item) item.key = unused([item.key ?? [], KEYS].flat(), draft, "key") ?? null;
  item.retired = false;
}

/**
 * Point everything at the ids that `change` gives for each, which may be none.
 * @param {Draft} draft
 * @param {(id: number) => number[]} change
 */
function repoint(draft, change) {
  for (const relation of draft.relations) {
    relation.arguments = unique(
      must(relation.arguments)
        .map((pair) => pair.flatMap(change))
        .filter((pair) => pair.length === 2),
    );
  }
  for (const attribute of draft.attributes)
    attribute.labels = unique(must(attribute.labels).flatMap(change));
}

/**
 * A label that was never saved has no work to keep, so it simply goes.
 * @param {Draft} draft
 * @param {Layer} layer
 * @param {Item} item
 */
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
    repoint(draft, (id) => (id === item.id ? [] : [id]));
  }
  draft[layer] = draft[layer].filter((other) => other !== item);
}

/** @param {Item} target @param {Partial<Item>} other */
function widen(target, other) {
  if (target.arguments && other.arguments)
    target.arguments = unique([...target.arguments, ...other.arguments]);
  if (target.labels && other.labels) {
    target.labels =
      target.labels.length && other.labels.length
        ? unique([...target.labels, ...other.labels])
        : [];
    target.values = unique([...must(target.values), ...must(other.values)]);
  }
}

/**
 * A copy of the draft in which `source` has become part of `target`.
 * @param {Draft} original
 * @param {Layer} layer
 * @param {Item} source
 * @param {Item} target
 */
export function merged(original, layer, source, target) {
  const draft = structuredClone(original);
  const into = must(draft[layer].find((item) => item.id === target.id));
  into.sources.push(...source.sources);
  widen(into, source);
  if (layer === "entities") repoint(draft, (id) => [id === source.id ? target.id : id]);
  draft[layer] = draft[layer].filter((item) => item.id !== source.id);
  return draft;
}

/**
 * The items in use that a template does not have.
 * @param {Draft} draft
 * @param {Layer} layer
 * @param {Record<Layer, {name: string}[]>} template
 */
export const beyond = (draft, layer, template) =>
  inUse(draft[layer]).filter((item) => !named(template[layer], item.name));

/** @param {Draft} draft @param {Partial<SchemaRecord>} record @param {boolean} replacing */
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

/**
 * Give the template's yes-or-no attributes to the main labels, or to all if none is main.
 * @param {Draft} draft
 * @param {Partial<SchemaRecord>} record
 */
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

/** @param {Draft} draft @param {Layer} layer */
const active = (draft, layer) => inUse(draft[layer]).filter((item) => !dormant(draft, item));

/**
 * The body of `PUT /api/schema`.
 * @param {Draft} draft
 * @returns {Sent<"PUT /schema">}
 */
export function toChange(draft) {
  /** @param {number} id */
  const name = (id) => entityOf(draft, id).name;
  /** @param {Item} item */
  const record = (item) => {
    const { id, sources, retired, colour, key, ...fields } = item;
    return {
      ...fields,
      ...(colour && { colour }),
      ...(key && { key }),
      ...(item.arguments && { arguments: livePairs(draft, item).map((pair) => pair.map(name)) }),
      ...(item.labels && { labels: liveLabels(draft, item).map(name) }),
    };
  };
  /** @param {Item} item */
  const moves = (item) =>
    item.sources.filter((source) => source !== item.name).map((source) => [source, item.name]);
  /**
   * @template T
   * @param {(items: Item[]) => T} make
   */
  const byLayer = (make) =>
    Object.fromEntries(LAYERS.map((layer) => [layer, make(active(draft, layer))]));
  return {
    revision: draft.revision,
    labels: byLayer((items) => items.map(record)),
    renames: byLayer((items) => Object.fromEntries(items.flatMap(moves))),
  };
}

/**
 * Why the draft cannot be saved, and the item at fault. Null if it can be.
 * @param {Draft} draft
 */
export function fault(draft) {
  for (const layer of LAYERS) {
    for (const item of active(draft, layer)) {
      const twin = draft[layer].find((other) => other !== item && other.name === item.name);
      /** @param {string} message */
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
