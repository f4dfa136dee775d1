// Comparing and combining versions of a markup, whose ids need not agree.

import { must } from "../shared/must.js";
import { distinct, ends, entityKey, makeLink, newId, traits } from "./markup.js";

/** @import { Entity, Link, Markup } from "./markup.js" */
/** @import { Rules } from "./rules.js" */

/** @typedef {{item: Entity, pair?: undefined} | {item: Link, pair: Entity[]}} Marked */
/** @typedef {Map<string, Marked & {state: string}>} Entries */

/**
 * Each entity and link by what it marks, with the `state` in which versions can differ.
 * @param {Markup} markup
 * @param {Rules} rules
 */
function entries(markup, rules) {
  /** @type {Entries} */
  const found = new Map();
  for (const item of markup.entities) {
    found.set(entityKey(item), { item, state: `${item.suggested} ${traits(item).sort()}` });
  }
  for (const item of markup.relations) {
    const pair = ends(markup, item);
    const keys = rules.isSymmetric(item.label) ? pair.map(entityKey).sort() : pair.map(entityKey);
    found.set([item.label, ...keys].join("\n"), { item, pair, state: `${item.suggested}` });
  }
  return found;
}

/** @param {Entries} from @param {Entries} among */
const missing = (from, among) =>
  [...from].filter(([key, { state }]) => among.get(key)?.state !== state);

/**
 * What `a` has that `b` lacks.
 * @param {Markup} a
 * @param {Markup} b
 * @param {Rules} rules
 */
export function onlyIn(a, b, rules) {
  return missing(entries(a, rules), entries(b, rules)).map(([, entry]) => entry);
}

/** @param {Markup} a @param {Markup} b @param {Rules} rules */
export const alike = (a, b, rules) => !onlyIn(a, b, rules).length && !onlyIn(b, a, rules).length;

/**
 * Their version, with the changes that were made from `base` to mine.
 * @param {Markup} base
 * @param {Markup} mine
 * @param {Markup} theirs
 * @param {Rules} rules
 */
export function combine(base, mine, theirs, rules) {
  const [before, after, result] = [base, mine, theirs].map((markup) => entries(markup, rules));
  for (const key of before.keys()) if (!after.has(key)) result.delete(key);
  for (const [key, entry] of missing(after, before)) result.set(key, entry);
  const links = [...result.values()].flatMap((entry) => (entry.pair ? [entry] : []));
  const kept = [...result.values()].flatMap((entry) => (entry.pair ? [] : [entry.item]));
  // A link needs its ends, even if the other version removed one.
  const needed = [...links.flatMap(({ pair }) => pair), ...kept];
  const entities = new Map(needed.map((entity) => [entityKey(entity), entity]));
  /** @type {Set<string>} */
  const ids = new Set();
  for (const [key, entity] of entities) {
    if (ids.has(entity.id)) entities.set(key, { ...entity, id: newId() });
    ids.add(entity.id);
  }
  const relations = links.map(({ item, pair }) => {
    const [head, tail] = pair.map((end) => must(entities.get(entityKey(end))).id);
    return makeLink({ ...item, head, tail });
  });
  return {
    entities: [...entities.values()],
    relations: distinct(relations),
    rejected: mine.rejected,
  };
}

/**
 * Without the labels that the schema no longer has.
 * @param {Markup} markup
 * @param {Rules} rules
 */
export function restrict(markup, rules) {
  const entities = markup.entities.filter((entity) => rules.label(entity.label));
  const relations = markup.relations.filter(
    (link) =>
      rules.relations.some(({ name }) => name === link.label) &&
      ends(markup, link).every((end) => rules.label(end.label)),
  );
  return { ...markup, entities, relations };
}
