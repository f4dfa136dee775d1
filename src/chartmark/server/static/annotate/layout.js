// Placing labels and links in lanes above each row, so that they cover no text and no other label.

import { traits } from "./markup.js";
import { ruler } from "./rows.js";
import { clamp, contains, hull, middle, overlap, size } from "./spans.js";

export const TAG = { height: 16, lane: 18, font: "600 11.5px" };
export const ARC = { lane: 16, clearance: 20, font: "11.5px" };
/** How far a label may reach into the margin. */
const OVERHANG = 12;
const tagWidth = ruler(TAG.font);
const arcWidth = ruler(ARC.font);

const around = (centre, width) => [centre - width / 2, centre + width / 2];
const padded = (span, by) => [span[0] - by, span[1] + by];
const within = (span, width) =>
  around(
    clamp(middle(span), size(span) / 2 - OVERHANG, width + OVERHANG - size(span) / 2),
    size(span),
  );
const shorten = (text) => (text.length > 60 ? `${text.slice(0, 59)}…` : text);

/** Gives `marks` (one for each entity, with its `boxes`), `arcs`, and the `lanes` of each row. */
export function layOut(markup, rows) {
  const lanes = new Map();
  const lanesOf = (row) =>
    lanes.get(row) ?? lanes.set(row, { boxes: [], runs: [], tags: 0, arcs: 0 }).get(row);
  const marks = new Map(markup.entities.map((entity) => [entity.id, mark(entity, rows)]));
  for (const { boxes } of marks.values()) for (const box of boxes) lanesOf(box.row).boxes.push(box);
  for (const row of lanes.values()) row.tags = placeTags(row.boxes, rows.width);

  const arcs = markup.relations.map((link) => route(link, marks, rows.width));
  const trunks = bundle(arcs);
  spreadPorts([...new Set(arcs.flatMap((arc) => arc.ports))]);
  for (const run of new Set(arcs.flatMap((arc) => arc.runs))) lanesOf(run.row).runs.push(run);
  for (const row of lanes.values()) row.arcs = placeRuns(row.runs, rows.width);
  placeInMargins(
    trunks.filter(([arc]) => arc.margin),
    rows.width,
  );
  return { marks, arcs, lanes };
}

/** The room that a row needs above its text. */
export function headroom({ tags, arcs }) {
  return tags * TAG.lane + (arcs ? ARC.clearance + (arcs - 0.6) * ARC.lane : 0) + (tags ? 6 : 0);
}

function mark(entity, rows) {
  const { fragments, label } = entity;
  const boxes = fragments.flatMap((fragment, part) => {
    const name = fragments.length > 1 ? `${label} ${part + 1}/${fragments.length}` : label;
    const caption = shorten([name, ...(part ? [] : traits(entity))].join(" · "));
    return rows
      .pieces(fragment)
      .map((piece, place) => ({ ...piece, part, caption: place ? `… ${label}` : caption }));
  });
  return { entity, boxes };
}

/** Smaller entities first, so that each lies inside the box of any that holds it. */
function placeTags(boxes, width) {
  const placed = [];
  for (const box of boxes.sort(
    (a, b) => size(a.x) - size(b.x) || a.x[0] - b.x[0] || a.caption.localeCompare(b.caption),
  )) {
    const inner = placed.filter((other) => overlap(padded(other.x, -1), box.x));
    const wanted = within(around(middle(box.x), tagWidth(box.caption) + 10), width);
    box.depth = Math.max(-1, ...inner.map((other) => other.depth)) + 1;
    box.lane = Math.max(-1, ...inner.map((other) => other.lane)) + 1;
    while (!(box.tag = freePlace(wanted, box, placed, width))) box.lane += 1;
    placed.push(box);
  }
  return Math.max(-1, ...boxes.map((box) => box.lane)) + 1;
}

/** A tag may slide aside for its neighbours, as long as it stays over the middle of its words. */
function freePlace(wanted, box, placed, width) {
  const taken = placed
    .filter((other) => other.lane === box.lane)
    .map((other) => padded(other.tag, 2));
  const shifts = taken.flatMap((tag) => [tag[1] - wanted[0] + 0.5, tag[0] - wanted[1] - 0.5]);
  const allowed = (shift) =>
    Math.abs(middle(wanted) + shift - middle(box.x)) < size(wanted) / 2 - 8 &&
    contains([-OVERHANG, width + OVERHANG], [wanted[0] + shift, wanted[1] + shift]);
  return [0, ...shifts.filter(allowed)]
    .sort((a, b) => Math.abs(a) - Math.abs(b))
    .map((shift) => [wanted[0] + shift, wanted[1] + shift])
    .find((tag) => !taken.some((other) => overlap(other, tag)));
}

/** A link is one level run above a row. To the next row it leaves from under the upper entity;
 * to one further off it has a run at each end, and goes down the margin between them. */
function route(link, marks, width) {
  const apart = ([a, b]) =>
    Math.abs(a.row.index - b.row.index) * 1e4 + Math.abs(middle(a.x) - middle(b.x));
  const [head, tail] = marks
    .get(link.head)
    .boxes.flatMap((a) => marks.get(link.tail).boxes.map((b) => [a, b]))
    .reduce((best, pair) => (apart(pair) < apart(best) ? pair : best));
  const rowsApart = Math.abs(head.row.index - tail.row.index);
  const edge = middle(head.x) + middle(tail.x) < width ? 0 : width;
  const ports = [
    [head, tail],
    [tail, head],
  ].map(([box, other]) => ({
    box,
    below: rowsApart === 1 && box.row.index < other.row.index,
    towards: (rowsApart > 1 ? edge : middle(other.tag)) - middle(box.tag),
    rowsApart,
  }));
  const run = (row, ends) => ({ row, ends, caption: shorten(link.label), rowsApart });
  if (rowsApart > 1) {
    return {
      link,
      ports,
      margin: { edge },
      runs: ports.map((port) => run(port.box.row, [port, { x: edge }])),
    };
  }
  return { link, ports, runs: [run(ports.find((port) => !port.below).box.row, [...ports])] };
}

/** Links of one type that fan out from one entity share a trunk, which saves a lane for each.
 * Gives the arcs of each trunk, and sets each arc's `hub` to its end on the trunk. */
function bundle(arcs) {
  const keysOf = ({ link, ports }) =>
    ports.map(({ box, below, towards, rowsApart }, end) =>
      [
        end,
        end ? link.tail : link.head,
        box.row.index,
        box.part,
        below,
        towards < 0,
        Math.min(rowsApart, 2),
        link.suggested,
        link.label,
      ].join(),
    );
  const keys = new Map(arcs.map((arc) => [arc, keysOf(arc)]));
  const sharing = Map.groupBy([...keys.values()].flat(), (key) => key);
  for (const [arc, [head, tail]] of keys)
    arc.hub = sharing.get(tail).length > sharing.get(head).length ? 1 : 0;
  const trunks = [...Map.groupBy(arcs, (arc) => keys.get(arc)[arc.hub]).values()];
  for (const [first, ...others] of trunks) {
    const { hub } = first;
    const run = first.margin ? hub : 0;
    for (const arc of others) {
      if (!arc.margin) first.runs[0].ends.push(arc.ports[1 - hub]);
      arc.ports[hub] = first.ports[hub];
      arc.runs[run] = first.runs[run];
    }
  }
  return trunks;
}

/** Links that share a tag meet it side by side, in the order that keeps them from crossing. */
function spreadPorts(all) {
  const rank = ({ towards, rowsApart }) =>
    Math.sign(towards) / (Math.abs(towards) + Math.min(rowsApart, 2) * 1e4 + 1) || 0;
  for (const below of [false, true]) {
    const ports = all.filter((port) => port.below === below);
    for (const [box, shared] of Map.groupBy(ports, (port) => port.box)) {
      const span = below ? box.x : box.tag;
      const step = Math.min(9, (size(span) - 4) / shared.length);
      shared
        .sort((a, b) => rank(a) - rank(b))
        .forEach((port, place) => {
          port.x = middle(span) + (place - (shared.length - 1) / 2) * step;
        });
    }
  }
}

function placeRuns(runs, width) {
  for (const run of runs) run.x = run.ends.map(({ x }) => [x, x]).reduce(hull);
  const placed = [];
  for (const run of runs.sort(
    (a, b) => Math.min(a.rowsApart, 2) - Math.min(b.rowsApart, 2) || size(a.x) - size(b.x),
  )) {
    run.label = within(around(middle(run.x), arcWidth(run.caption) + 6), width);
    // A label would hide the whole of a short run, so that run dips under it.
    run.dips = size(run.x) < size(run.label) + 20;
    run.taken = padded(hull(run.x, run.label), 1);
    const near = placed.filter((other) => overlap(other.taken, run.taken));
    run.lane =
      Math.max(-1, ...near.filter((other) => contains(run.x, other.x)).map((other) => other.lane)) +
      1;
    while (near.some((other) => other.lane === run.lane)) run.lane += 1;
    placed.push(run);
  }
  for (const run of runs) dodgeLegs(run, runs);
  return Math.max(-1, ...runs.map((run) => run.lane)) + 1;
}

/** Slide a run's label along it, off the upright lines of other links. */
function dodgeLegs(run, runs) {
  const crosses = (other, end) =>
    end.box && (other === run || (end.below ? other.lane < run.lane : other.lane > run.lane));
  const legs = runs.flatMap((other) =>
    other.ends.filter((end) => crosses(other, end)).map((end) => end.x),
  );
  const width = size(run.label);
  const clear = (span) => !legs.some((x) => span[0] < x && x < span[1]);
  if (clear(run.label)) return;
  const places = legs.flatMap((x) => [
    [x + 2, x + 2 + width],
    [x - 2 - width, x - 2],
  ]);
  run.label = places.find((span) => contains(padded(run.x, -4), span) && clear(span)) ?? run.label;
}

function placeInMargins(trunks, width) {
  const lastRows = { 0: [], [width]: [] };
  const rowsOf = (arcs) =>
    arcs
      .flatMap((arc) => arc.runs)
      .map(({ row }) => [row.index, row.index])
      .reduce(hull);
  const spanned = trunks.map((arcs) => [...rowsOf(arcs), arcs]);
  for (const [first, last, arcs] of spanned.sort((a, b) => a[0] - b[0])) {
    const { edge } = arcs[0].margin;
    const lanes = lastRows[edge];
    const free = lanes.findIndex((row) => row < first);
    const lane = free < 0 ? lanes.length : free;
    lanes[lane] = last;
    const out = 14 + (lane % 5) * 4;
    for (const { margin } of arcs) margin.x = edge ? width + out : -out;
  }
}
