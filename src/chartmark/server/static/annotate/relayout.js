// Laying out only what an edit touched. Rows that no entity or link joins never affect each other.

import { must } from "../shared/must.js";
import { layOut } from "./layout.js";

/** @import { Layout } from "./layout.js" */
/** @import { Entity, Item, Markup } from "./markup.js" */
/** @import { Rows } from "./rows.js" */
/** @import { Span } from "./spans.js" */

/** @typedef {Pick<Markup, "entities" | "relations">} Block */
/** @typedef {Map<number, Block & {layout: Layout}>} Blocks */

/**
 * For each set of rows: the rows of each entity, and the blocks last laid out, by first row.
 * @type {WeakMap<Rows, {spans: WeakMap<Entity, Span>, blocks: Blocks}>}
 */
const memory = new WeakMap();

/** @param {Item[]} a @param {Item[]} b */
const same = (a, b) => a.length === b.length && a.every((item, place) => item === b[place]);

/** @param {Entity} entity @param {Rows} rows @returns {Span} */
function rowSpan(entity, rows) {
  const at = entity.fragments.flatMap((span) => rows.pieces(span).map(({ row }) => row.index));
  return [Math.min(...at), Math.max(...at)];
}

/**
 * The entities and relations of each run of joined rows, by its first row.
 * @param {Block} block
 * @param {Rows} rows
 * @param {WeakMap<Entity, Span>} spans
 * @returns {[number, Block][]}
 */
function split({ entities, relations }, rows, spans) {
  /** @type {Map<string, Span>} */
  const byId = new Map();
  const reach = Int32Array.from(rows.list, (row) => row.index);
  /** @param {number} first @param {number} last */
  const join = (first, last) => {
    reach[first] = Math.max(reach[first], last);
  };
  for (const entity of entities) {
    const span = spans.get(entity) ?? rowSpan(entity, rows);
    spans.set(entity, span);
    byId.set(entity.id, span);
    join(...span);
  }
  for (const { head, tail } of relations) {
    const [a, b] = [must(byId.get(head)), must(byId.get(tail))];
    join(Math.min(a[0], b[0]), Math.max(a[1], b[1]));
  }
  let [first, last] = [0, -1];
  const homes = reach.map((end, row) => {
    if (row > last) first = row;
    last = Math.max(last, end);
    return first;
  });
  /** @param {string} id */
  const homeOf = (id) => homes[must(byId.get(id))[0]];
  const links = Map.groupBy(relations, (link) => homeOf(link.head));
  return [...Map.groupBy(entities, (entity) => homeOf(entity.id))].map(([home, own]) => [
    home,
    { entities: own, relations: links.get(home) ?? [] },
  ]);
}

/**
 * The same result as `layOut`.
 * @param {Markup} markup
 * @param {Rows} rows
 */
export function layOutChanges(markup, rows) {
  const before = memory.get(rows);
  const spans = before?.spans ?? new WeakMap();
  /** @type {Blocks} */
  const blocks = new Map();
  /** @type {Layout} */
  const whole = { marks: new Map(), arcs: [], lanes: new Map() };
  for (const [home, part] of split(markup, rows, spans)) {
    const old = before?.blocks.get(home);
    const kept = old && same(old.entities, part.entities) && same(old.relations, part.relations);
    const layout = kept ? old.layout : layOut(part, rows);
    blocks.set(home, { ...part, layout });
    for (const [id, mark] of layout.marks) whole.marks.set(id, mark);
    for (const [row, lanes] of layout.lanes) whole.lanes.set(row, lanes);
    whole.arcs.push(...layout.arcs);
  }
  memory.set(rows, { spans, blocks });
  return whole;
}
