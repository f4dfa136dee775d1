// Placing labels and links in lanes above each row, so that they cover no text and no other label.

import { must } from "../shared/must.js";
import { traits } from "./markup.js";
import { ruler } from "./rows.js";
import { clamp, contains, hull, middle, overlap, size } from "./spans.js";

/** @import { Entity, Link, Markup } from "./markup.js" */
/** @import { Piece, Row, Rows } from "./rows.js" */
/** @import { Span } from "./spans.js" */

/**
 * A piece of an entity in one row, with the `tag` that names it.
 * @typedef {Piece & {part: number, caption: string, depth: number, lane: number, tag: Span}} Box
 * @typedef {{entity: Entity, boxes: Box[]}} Mark
 */

/**
 * Where a link meets a box.
 * @typedef {{box: Box, below: boolean, towards: number, rowsApart: number, x: number}} Port
 */

/**
 * A level stretch of a link. An end without a box is at the margin.
 * @typedef {object} Run
 * @property {Row} row
 * @property {(Partial<Port> & {x: number})[]} ends
 * @property {string} caption
 * @property {number} rowsApart
 * @property {Span} x
 * @property {Span} label
 * @property {Span} taken
 * @property {boolean} dips
 * @property {number} lane
 */

/**
 * @typedef {{edge: number, x: number}} Margin
 * @typedef {{link: Link, ports: Port[], runs: Run[], hub: number, margin?: Margin}} Arc
 * @typedef {{boxes: Box[], runs: Run[], tags: number, arcs: number}} Lanes
 * @typedef {{marks: Map<string, Mark>, arcs: Arc[], lanes: Map<Row, Lanes>}} Layout
 */

export const TAG = { height: 16, lane: 18, font: "600 11.5px" };
export const ARC = { lane: 16, clearance: 20, font: "11.5px" };
/** How far a label may reach into the margin. */
const OVERHANG = 12;
const tagWidth = ruler(TAG.font);
const arcWidth = ruler(ARC.font);

/**
 * Stands for a place until it is worked out.
 * @type {Span}
 */
const UNPLACED = [0, 0];

/** @param {number} centre @param {number} width @returns {Span} */
const around = (centre, width) => [centre - width / 2, centre + width / 2];
/** @param {Span} span @param {number} by @returns {Span} */
const padded = (span, by) => [span[0] - by, span[1] + by];
/** @param {Span} span @param {number} by @returns {Span} */
const shifted = (span, by) => [span[0] + by, span[1] + by];
/** @param {number[]} values @returns {Span} */
const spanning = (values) => [Math.min(...values), Math.max(...values)];
/** @param {Span} span @param {number} width */
const within = (span, width) =>
  around(
    clamp(middle(span), size(span) / 2 - OVERHANG, width + OVERHANG - size(span) / 2),
    size(span),
  );
/** @param {string} text */
const shorten = (text) => (text.length > 60 ? `${text.slice(0, 59)}…` : text);

/**
 * @param {Pick<Markup, "entities" | "relations">} markup
 * @param {Rows} rows
 * @returns {Layout}
 */
export function layOut(markup, rows) {
  /** @type {Layout["lanes"]} */
  const lanes = new Map();
  /** @param {Row} row */
  const lanesOf = (row) =>
    lanes.get(row) ?? must(lanes.set(row, { boxes: [], runs: [], tags: 0, arcs: 0 }).get(row));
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

/**
 * The room that a row needs above its text.
 * @param {Pick<Lanes, "tags" | "arcs">} lanes
 */
export function headroom({ tags, arcs }) {
  return tags * TAG.lane + (arcs ? ARC.clearance + (arcs - 0.6) * ARC.lane : 0) + (tags ? 6 : 0);
}

/** @param {Entity} entity @param {Rows} rows @returns {Mark} */
function mark(entity, rows) {
  const { fragments, label } = entity;
  const boxes = fragments.flatMap((fragment, part) => {
    const name = fragments.length > 1 ? `${label} ${part + 1}/${fragments.length}` : label;
    const caption = shorten([name, ...(part ? [] : traits(entity))].join(" · "));
    return rows
      .pieces(fragment)
      .map((piece, place) => ({
        ...piece,
        part,
        caption: place ? `… ${label}` : caption,
        depth: 0,
        lane: 0,
        tag: UNPLACED,
      }));
  });
  return { entity, boxes };
}

/**
 * Smaller entities first, so that each lies inside the box of any that holds it.
 * @param {Box[]} boxes
 * @param {number} width
 */
function placeTags(boxes, width) {
  /** @type {Box[]} */
  const placed = [];
  for (const box of boxes.sort(
    (a, b) => size(a.x) - size(b.x) || a.x[0] - b.x[0] || a.caption.localeCompare(b.caption),
  )) {
    const inner = placed.filter((other) => overlap(padded(other.x, -1), box.x));
    const wanted = within(around(middle(box.x), tagWidth(box.caption) + 10), width);
    box.depth = Math.max(-1, ...inner.map((other) => other.depth)) + 1;
    box.lane = Math.max(-1, ...inner.map((other) => other.lane)) + 1;
    let tag = freePlace(wanted, box, placed, width);
    while (!tag) {
      box.lane += 1;
      tag = freePlace(wanted, box, placed, width);
    }
    box.tag = tag;
    placed.push(box);
  }
  return Math.max(-1, ...boxes.map((box) => box.lane)) + 1;
}

/**
 * A tag may slide aside for its neighbours, as long as it stays over the middle of its words.
 * @param {Span} wanted
 * @param {Box} box
 * @param {Box[]} placed
 * @param {number} width
 */
function freePlace(wanted, box, placed, width) {
  const taken = placed
    .filter((other) => other.lane === box.lane)
    .map((other) => padded(other.tag, 2));
  const shifts = taken.flatMap((tag) => [tag[1] - wanted[0] + 0.5, tag[0] - wanted[1] - 0.5]);
  /** @param {number} shift */
  const allowed = (shift) =>
    Math.abs(middle(wanted) + shift - middle(box.x)) < size(wanted) / 2 - 8 &&
    contains([-OVERHANG, width + OVERHANG], shifted(wanted, shift));
  return [0, ...shifts.filter(allowed)]
    .sort((a, b) => Math.abs(a) - Math.abs(b))
    .map((shift) => shifted(wanted, shift))
    .find((tag) => !taken.some((other) => overlap(other, tag)));
}

/**
 * A link is one level run above a row. To the next row it leaves from under the upper entity;
 * to one further off it has a run at each end, and goes down the margin between them.
 * @param {Link} link
 * @param {Layout["marks"]} marks
 * @param {number} width
 * @returns {Arc}
 */
function route(link, marks, width) {
  /** @param {Box[]} pair */
  const apart = ([a, b]) =>
    Math.abs(a.row.index - b.row.index) * 1e4 + Math.abs(middle(a.x) - middle(b.x));
  const [head, tail] = must(marks.get(link.head))
    .boxes.flatMap((a) => must(marks.get(link.tail)).boxes.map((b) => [a, b]))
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
    x: 0,
  }));
  /** @param {Row} row @param {Run["ends"]} ends @returns {Run} */
  const run = (row, ends) => ({
    row,
    ends,
    caption: shorten(link.label),
    rowsApart,
    x: UNPLACED,
    label: UNPLACED,
    taken: UNPLACED,
    dips: false,
    lane: 0,
  });
  if (rowsApart > 1) {
    return {
      link,
      ports,
      hub: 0,
      margin: { edge, x: 0 },
      runs: ports.map((port) => run(port.box.row, [port, { x: edge }])),
    };
  }
  return {
    link,
    ports,
    hub: 0,
    runs: [run(must(ports.find((port) => !port.below)).box.row, [...ports])],
  };
}

/**
 * Links of one type that fan out from one entity share a trunk, which saves a lane for each.
 * Gives the arcs of each trunk, and sets each arc's `hub` to its end on the trunk.
 * @param {Arc[]} arcs
 */
function bundle(arcs) {
  /** @param {Arc} arc */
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
    arc.hub = must(sharing.get(tail)).length > must(sharing.get(head)).length ? 1 : 0;
  const trunks = [...Map.groupBy(arcs, (arc) => must(keys.get(arc))[arc.hub]).values()];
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

/**
 * Links that share a tag meet it side by side, in the order that keeps them from crossing.
 * @param {Port[]} all
 */
function spreadPorts(all) {
  /** @param {Port} port */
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

/** @param {Run[]} runs @param {number} width */
function placeRuns(runs, width) {
  for (const run of runs) run.x = spanning(run.ends.map(({ x }) => x));
  /** @type {Run[]} */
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

/**
 * Slide a run's label along it, off the upright lines of other links.
 * @param {Run} run
 * @param {Run[]} runs
 */
function dodgeLegs(run, runs) {
  /** @param {Run} other @param {Run["ends"][number]} end */
  const crosses = (other, end) =>
    end.box && (other === run || (end.below ? other.lane < run.lane : other.lane > run.lane));
  const legs = runs.flatMap((other) =>
    other.ends.filter((end) => crosses(other, end)).map((end) => end.x),
  );
  const width = size(run.label);
  /** @param {Span} span */
  const clear = (span) => !legs.some((x) => span[0] < x && x < span[1]);
  if (clear(run.label)) return;
  /** @type {Span[]} */
  const places = legs.flatMap((x) => [
    [x + 2, x + 2 + width],
    [x - 2 - width, x - 2],
  ]);
  run.label = places.find((span) => contains(padded(run.x, -4), span) && clear(span)) ?? run.label;
}

/** @param {Arc[][]} trunks @param {number} width */
function placeInMargins(trunks, width) {
  /** @type {Record<number, number[]>} */
  const lastRows = { 0: [], [width]: [] };
  const spanned = trunks.map((arcs) => ({
    rows: spanning(arcs.flatMap((arc) => arc.runs).map(({ row }) => row.index)),
    margins: arcs.map((arc) => must(arc.margin)),
  }));
  for (const { rows, margins } of spanned.sort((a, b) => a.rows[0] - b.rows[0])) {
    const [first, last] = rows;
    const { edge } = margins[0];
    const lanes = lastRows[edge];
    const free = lanes.findIndex((row) => row < first);
    const lane = free < 0 ? lanes.length : free;
    lanes[lane] = last;
    const out = 14 + (lane % 5) * 4;
    for (const margin of margins) margin.x = edge ? width + out : -out;
  }
}
