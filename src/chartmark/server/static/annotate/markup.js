// The entities and links on a note. A markup never changes: each edit returns a new one.

import { must } from "../shared/must.js";
import { merge } from "./spans.js";

/** @import { Rules } from "./rules.js" */
/** @import { Span } from "./spans.js" */

/**
 * Only an entity has `fragments`, which is how the two kinds of item are told apart.
 * @typedef {Reply<"GET /tasks/{task}">} Sheet
 * @typedef {Sheet["entities"][number]} Entity
 * @typedef {Sheet["relations"][number] & {id: string, fragments?: undefined}} Link
 * @typedef {Entity | Link} Item
 * @typedef {Pick<Link, "label" | "head" | "tail">} LinkChoice
 * @typedef {{entities: Entity[], relations: Link[], rejected: string[]}} Markup
 */

/** @param {Pick<Entity, "fragments">} entity @returns {Span} */
export const extent = ({ fragments }) => [fragments[0][0], must(fragments.at(-1))[1]];
/** @param {Entity} entity */
export const entityKey = (entity) => `${entity.label}\n${entity.fragments}`;
/** @param {LinkChoice} link */
export const linkId = (link) => `${link.head} ${link.tail} ${link.label}`;
/** @param {Omit<Link, "id">} link */
export const makeLink = (link) => ({ ...link, id: linkId(link) });
/** @param {LinkChoice} link @param {string | null | undefined} id */
export const touches = (link, id) => link.head === id || link.tail === id;
/** @param {LinkChoice} link @param {string} a @param {string} b */
export const joins = (link, a, b) => touches(link, a) && touches(link, b);
/**
 * @template {Item} T
 * @param {T} item
 * @returns {T}
 */
const own = (item) => (item.suggested ? { ...item, suggested: false, score: null } : item);

// Random, because ids from a draft kept across a reload may be in use.
export const newId = () => `N${crypto.randomUUID().slice(0, 13)}`;

/**
 * One that has no words yet.
 * @param {string} label
 * @returns {Entity}
 */
export const newEntity = (label) => ({
  id: newId(),
  label,
  fragments: [],
  attributes: {},
  proposed: {},
  code: null,
  suggested: false,
  score: null,
});

/** @type {WeakMap<Markup, Map<string, Item>>} */
const indexes = new WeakMap();

/**
 * The entity or link with this id.
 * @param {Markup} markup
 * @param {string | null | undefined} id
 */
export function find(markup, id) {
  let index = indexes.get(markup);
  if (!index) {
    index = new Map([...markup.entities, ...markup.relations].map((item) => [item.id, item]));
    indexes.set(markup, index);
  }
  return id == null ? undefined : index.get(id);
}

/** @param {Markup} markup @param {string | null | undefined} id */
export function findEntity(markup, id) {
  const item = find(markup, id);
  return item?.fragments ? item : undefined;
}

/**
 * The same, for an entity that is known to be there.
 * @param {Markup} markup
 * @param {string | null | undefined} id
 */
export const entityOf = (markup, id) => must(findEntity(markup, id));

/** @param {Markup} markup @param {LinkChoice} link @returns {[Entity, Entity]} */
export const ends = (markup, link) => [entityOf(markup, link.head), entityOf(markup, link.tail)];

/** @param {Entity[]} entities */
export function inReadingOrder(entities) {
  return entities.toSorted((a, b) => extent(a)[0] - extent(b)[0] || extent(b)[1] - extent(a)[1]);
}

/**
 * The attributes that hold, as words. Those only proposed end in a question mark.
 * @param {Entity} entity
 */
export function traits({ attributes, proposed = {} }) {
  /** @param {Record<string, string>} values @param {string} ending */
  const words = (values, ending) =>
    Object.entries(values)
      .filter(([, value]) => value !== "false")
      .map(([name, value]) => (value === "true" ? name : `${name}: ${value}`) + ending);
  return [...words(attributes, ""), ...words(proposed, "?")];
}

/**
 * The entity's attributes as they would be confirmed.
 * @param {Entity} entity
 */
export const shownAttributes = (entity) => ({ ...entity.proposed, ...entity.attributes });

/**
 * Whether an entity or link, or some attribute of it, is still only a suggestion.
 * @param {Item | undefined} item
 */
export const isOffered = (item) =>
  Boolean(item?.suggested || (item?.fragments && Object.keys(item.proposed ?? {}).length));

/**
 * The markup with other proposed attributes on one entity.
 * @param {Markup} markup
 * @param {Entity} entity
 * @param {Record<string, string>} proposed
 */
export function propose(markup, entity, proposed) {
  const entities = markup.entities.map((e) => (e === entity ? { ...e, proposed } : e));
  return { ...markup, entities };
}

/**
 * Add or replace an entity as the person's own. One with the same label and words joins it.
 * @param {Markup} markup
 * @param {Entity} given
 */
export function putEntity(markup, given) {
  const entity = { ...own(given), fragments: merge(given.fragments) };
  const key = entityKey(entity);
  const twin = markup.entities.find(
    (other) => other.label === entity.label && other.id !== entity.id && entityKey(other) === key,
  );
  const others = markup.entities.filter((other) => other.id !== entity.id && other !== twin);
  if (!twin) return { ...markup, entities: [...others, entity] };
  /** @param {string} id */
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

/**
 * One link of each id: the person's own, if there is one.
 * @param {Link[]} links
 */
export function distinct(links) {
  const ownLast = links.toSorted((a, b) => Number(b.suggested) - Number(a.suggested));
  return [...new Map(ownLast.map((link) => [link.id, link])).values()];
}

/**
 * A link that no longer fits goes, unless its type follows from the labels before and after.
 * @param {Markup} markup
 * @param {Entity} entity
 * @param {string} label
 * @param {Rules} rules
 */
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
    const [head, tail] = ends(markup, link).map((e) => (e === entity ? changed : e));
    const choices = rules.linkChoices(head, tail);
    if (choices.some((choice) => rules.same(choice, link))) return [link];
    const forced = choices.length === 1 && rules.linkChoices(...ends(markup, link)).length === 1;
    return forced ? [makeLink({ ...link, ...choices[0] })] : [];
  });
  return putEntity({ ...markup, relations: distinct(relations) }, changed);
}

/** @param {Markup} markup @param {string} id */
export function removeEntity(markup, id) {
  return {
    ...markup,
    entities: markup.entities.filter((entity) => entity.id !== id),
    relations: markup.relations.filter((link) => !touches(link, id)),
  };
}

/**
 * Add a link as the person's own, in place of those given. Linking an entity accepts it.
 * @param {Markup} markup
 * @param {LinkChoice} choice
 * @param {Link[]} replaced
 */
export function putLink(markup, choice, replaced = []) {
  const link = makeLink({ ...choice, suggested: false, score: null });
  const others = markup.relations.filter((old) => old.id !== link.id && !replaced.includes(old));
  const entities = markup.entities.map((entity) =>
    touches(link, entity.id) ? own(entity) : entity,
  );
  return { ...markup, entities, relations: [...others, link] };
}

/**
 * A pair is known by its ids, which outlast a resize, and by its place, which outlasts a reload.
 * @param {Markup} markup
 * @param {Link} link
 */
function pairNames(markup, link) {
  const places = ends(markup, link).map((entity) => entity.fragments.join());
  return [[link.head, link.tail].sort().join(" "), `@${places.sort().join(" ")}`];
}

/** @param {Markup} markup @param {Link} link */
export function removeLink(markup, link) {
  return {
    ...markup,
    relations: markup.relations.filter((other) => other.id !== link.id),
    rejected: [...markup.rejected, ...pairNames(markup, link)],
  };
}

/**
 * Add suggested links, but none for a pair that is linked already or whose link was removed.
 * @param {Markup} markup
 * @param {Link[]} links
 */
export function suggestLinks(markup, links) {
  const fresh = links.filter(
    (link) =>
      !markup.relations.some((old) => joins(old, link.head, link.tail)) &&
      !pairNames(markup, link).some((name) => markup.rejected.includes(name)),
  );
  return fresh.length ? { ...markup, relations: [...markup.relations, ...fresh] } : markup;
}
