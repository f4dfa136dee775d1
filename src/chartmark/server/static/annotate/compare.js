// Comparing and combining versions of a markup, whose ids need not agree.

import { distinct, ends, entityKey, makeLink, newId, traits } from "./markup.js";

/** Each entity and link by what it marks, with the `state` in which versions can differ. */
function entries(markup, rules) {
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

const missing = (from, among) =>
  [...from].filter(([key, { state }]) => among.get(key)?.state !== state);

/** What `a` has that `b` lacks, as `{item, pair}`. */
export function onlyIn(a, b, rules) {
  return missing(entries(a, rules), entries(b, rules)).map(([, entry]) => entry);
}

export const alike = (a, b, rules) => !onlyIn(a, b, rules).length && !onlyIn(b, a, rules).length;

/** Their version, with the changes that were made from `base` to mine. */
export function combine(base, mine, theirs, rules) {
  const [before, after, result] = [base, mine, theirs].map((markup) => entries(markup, rules));
  for (const key of before.keys()) if (!after.has(key)) result.delete(key);
  for (const [key, entry] of missing(after, before)) result.set(key, entry);
  const links = [...result.values()].filter(({ pair }) => pair);
  const kept = [...result.values()].filter(({ pair }) => !pair).map(({ item }) => item);
  // A link needs its ends, even if the other version removed one.
  const needed = [...links.flatMap(({ pair }) => pair), ...kept];
  const entities = new Map(needed.map((entity) => [entityKey(entity), entity]));
  const ids = new Set();
  for (const [key, entity] of entities) {
    if (ids.has(entity.id)) entities.set(key, { ...entity, id: newId() });
    ids.add(entity.id);
  }
  const relations = links.map(({ item, pair }) => {
    const [head, tail] = pair.map((end) => entities.get(entityKey(end)).id);
    return makeLink({ ...item, head, tail });
  });
  return {
    entities: [...entities.values()],
    relations: distinct(relations),
    rejected: mine.rejected,
  };
}

/** Without the labels that the schema no longer has. */
export function restrict(markup, rules) {
  const entities = markup.entities.filter((entity) => rules.label(entity.label));
  const relations = markup.relations.filter(
    (link) =>
      rules.relations.some(({ name }) => name === link.label) &&
      ends(markup, link).every((end) => rules.label(end.label)),
  );
  return { ...markup, entities, relations };
}
