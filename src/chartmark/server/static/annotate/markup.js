// The entities and links on a note. A markup never changes: each edit returns a new one.

import { merge } from "./spans.js";

export const extent = ({ fragments }) => [fragments[0][0], fragments.at(-1)[1]];
export const entityKey = (entity) => `${entity.label}\n${entity.fragments}`;
export const makeLink = (link) => ({ ...link, id: `${link.head} ${link.tail} ${link.label}` });
export const touches = (link, id) => link.head === id || link.tail === id;
export const joins = (link, a, b) => touches(link, a) && touches(link, b);
const own = (item) => (item.suggested ? { ...item, suggested: false, score: null } : item);

// Random, because ids from a draft kept across a reload may be in use.
export const newId = () => `N${crypto.randomUUID().slice(0, 13)}`;

const indexes = new WeakMap();

/** The entity or link with this id. */
export function find(markup, id) {
  if (!indexes.has(markup)) {
    const items = [...markup.entities, ...markup.relations];
    indexes.set(markup, new Map(items.map((item) => [item.id, item])));
  }
  return indexes.get(markup).get(id);
}

export const ends = (markup, link) => [find(markup, link.head), find(markup, link.tail)];

export function inReadingOrder(entities) {
  return entities.toSorted((a, b) => extent(a)[0] - extent(b)[0] || extent(b)[1] - extent(a)[1]);
}

/** The attributes that hold, as words. Those only proposed end in a question mark. */
export function traits({ attributes, proposed = {} }) {
  const words = (values, ending) =>
    Object.entries(values)
      .filter(([, value]) => value !== "false")
      .map(([name, value]) => (value === "true" ? name : `${name}: ${value}`) + ending);
  return [...words(attributes, ""), ...words(proposed, "?")];
}

/** The entity's attributes as they would be confirmed. */
export const shownAttributes = (entity) => ({ ...entity.proposed, ...entity.attributes });

/** Whether an entity or link, or some attribute of it, is still only a suggestion. */
export const isOffered = (item) => item?.suggested || Object.keys(item?.proposed ?? {}).length > 0;

/** The markup with other proposed attributes on one entity. */
export function propose(markup, entity, proposed) {
  const entities = markup.entities.map((e) => (e === entity ? { ...e, proposed } : e));
  return { ...markup, entities };
}

/** Add or replace an entity as the person's own. One with the same label and words joins it. */
export function putEntity(markup, given) {
  const entity = { ...own(given), fragments: merge(given.fragments) };
  const key = entityKey(entity);
  const twin = markup.entities.find(
    (other) => other.label === entity.label && other.id !== entity.id && entityKey(other) === key,
  );
  const others = markup.entities.filter((other) => other.id !== entity.id && other !== twin);
  if (!twin) return { ...markup, entities: [...others, entity] };
  const moved = (id) => (id === twin.id ? entity.id : id);
  const links = markup.relations
    .map((link) => makeLink({ ...link, head: moved(link.head), tail: moved(link.tail) }))
    .filter((link) => link.head !== link.tail);
  const attributes = { ...twin.attributes, ...entity.attributes };
  return {
    ...markup,
    entities: [...others, { ...entity, attributes }],
    relations: distinct(links),
  };
}

/** One link of each id: the person's own, if there is one. */
export function distinct(links) {
  const ownLast = links.toSorted((a, b) => b.suggested - a.suggested);
  return [...new Map(ownLast.map((link) => [link.id, link])).values()];
}

/** A link that no longer fits goes, unless its type follows from the labels before and after. */
export function relabel(markup, entity, label, rules) {
  if (label === entity.label) return putEntity(markup, entity);
  const allowed = new Set(rules.attributeChoices(label).map(({ name }) => name));
  const kept = Object.entries(entity.attributes).filter(([name]) => allowed.has(name));
  const changed = {
    ...entity,
    label,
    attributes: Object.fromEntries(kept),
    proposed: {},
    code: null,
  };
  const relations = markup.relations.flatMap((link) => {
    if (!touches(link, entity.id)) return [link];
    const choices = rules.linkChoices(
      ...ends(markup, link).map((e) => (e === entity ? changed : e)),
    );
    if (choices.some((choice) => rules.same(choice, link))) return [link];
    const forced = choices.length === 1 && rules.linkChoices(...ends(markup, link)).length === 1;
    return forced ? [makeLink({ ...link, ...choices[0] })] : [];
  });
  return putEntity({ ...markup, relations: distinct(relations) }, changed);
}

export function removeEntity(markup, id) {
  return {
    ...markup,
    entities: markup.entities.filter((entity) => entity.id !== id),
    relations: markup.relations.filter((link) => !touches(link, id)),
  };
}

/** Add a link as the person's own, in place of those given. Linking an entity accepts it. */
export function putLink(markup, choice, replaced = []) {
  const link = makeLink({ ...choice, suggested: false, score: null });
  const others = markup.relations.filter((old) => old.id !== link.id && !replaced.includes(old));
  const entities = markup.entities.map((entity) =>
    touches(link, entity.id) ? own(entity) : entity,
  );
  return { ...markup, entities, relations: [...others, link] };
}

/** A pair is known by its ids, which outlast a resize, and by its place, which outlasts a reload. */
function pairNames(markup, link) {
  const places = ends(markup, link).map((entity) => entity.fragments.join());
  return [[link.head, link.tail].sort().join(" "), `@${places.sort().join(" ")}`];
}

export function removeLink(markup, link) {
  return {
    ...markup,
    relations: markup.relations.filter((other) => other.id !== link.id),
    rejected: [...markup.rejected, ...pairNames(markup, link)],
  };
}

/** Add suggested links, but none for a pair that is linked already or whose link was removed. */
export function suggestLinks(markup, links) {
  const fresh = links.filter(
    (link) =>
      !markup.relations.some((old) => joins(old, link.head, link.tail)) &&
      !pairNames(markup, link).some((name) => markup.rejected.includes(name)),
  );
  return fresh.length ? { ...markup, relations: [...markup.relations, ...fresh] } : markup;
}
