// Laying out only what an edit touched. Rows that no entity or link joins never affect each other.

import { layOut } from "./layout.js";

/** For each set of rows: the rows of each entity, and the blocks last laid out, by first row. */
const memory = new WeakMap();

const same = (a, b) => a.length === b.length && a.every((item, place) => item === b[place]);

function rowSpan(entity, rows) {
  const at = entity.fragments.flatMap((span) => rows.pieces(span).map(({ row }) => row.index));
  return [Math.min(...at), Math.max(...at)];
}

/** The entities and relations of each run of joined rows, by its first row. */
function split({ entities, relations }, rows, spans) {
  const byId = new Map();
  const reach = Int32Array.from(rows.list, (row) => row.index);
  const join = (first, last) => (reach[first] = Math.max(reach[first], last));
  for (const entity of entities) {
    if (!spans.has(entity)) spans.set(entity, rowSpan(entity, rows));
    byId.set(entity.id, spans.get(entity));
    join(...spans.get(entity));
  }
  for (const { head, tail } of relations) {
    const [a, b] = [byId.get(head), byId.get(tail)];
    join(Math.min(a[0], b[0]), Math.max(a[1], b[1]));
  }
  let [first, last] = [0, -1];
  const homes = reach.map((end, row) => {
    if (row > last) first = row;
    last = Math.max(last, end);
    return first;
  });
  const homeOf = (id) => homes[byId.get(id)[0]];
  const links = Map.groupBy(relations, (link) => homeOf(link.head));
  return [...Map.groupBy(entities, (entity) => homeOf(entity.id))].map(([home, own]) => [
    home,
    { entities: own, relations: links.get(home) ?? [] },
  ]);
}

/** The same result as `layOut`. */
export function layOutChanges(markup, rows) {
  const { spans = new WeakMap(), blocks: before = new Map() } = memory.get(rows) ?? {};
  const blocks = new Map();
  const whole = { marks: new Map(), arcs: [], lanes: new Map() };
  for (const [home, part] of split(markup, rows, spans)) {
    const old = before.get(home);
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
