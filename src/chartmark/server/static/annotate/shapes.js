// Turning a layout into shapes. A shape's parts are measured from its y, so that one whose row has
// only moved need not be built again.

import { must } from "../shared/must.js";
import { ARC, TAG } from "./layout.js";
import { LINE_HEIGHT } from "./rows.js";
import { clamp, middle, overlap, size } from "./spans.js";

/** @import { Attributes } from "../shared/dom.js" */
/** @import { Arc, Box, Layout, Mark, Run } from "./layout.js" */
/** @import { Item } from "./markup.js" */
/** @import { Piece } from "./rows.js" */
/** @import { Span } from "./spans.js" */

/**
 * @typedef {[x: number, y: number]} Point
 * @typedef {[tag: "rect" | "text" | "path", attributes: Attributes, words?: string]} Part
 * @typedef {object} Shape
 * @property {string} layer
 * @property {number} y
 * @property {Part[]} parts
 * @property {string} [id]
 * @property {Item} [item]
 * @property {string} [kind]
 * @property {string} [colour]
 */

export const LAYERS = ["selection", "boxes", "arcs", "captions", "tags", "handles"];

/** @param {number} value */
const round = (value) => Math.round(value * 2) / 2;
/**
 * @param {Span} x
 * @param {number} top
 * @param {number} bottom
 * @param {Attributes} more
 * @returns {Part}
 */
const rect = (x, top, bottom, more = {}) => [
  "rect",
  {
    x: round(x[0]),
    y: top,
    width: round(Math.max(size(x), 2)),
    height: bottom - top,
    rx: 3,
    ...more,
  },
];
/** @param {number} x @param {number} y @param {string} words @returns {Part} */
const text = (x, y, words) => ["text", { x: round(x), y }, words];
/** @param {Box} box */
const tagBottom = (box) => -box.lane * TAG.lane;
/** @param {Box} box */
const tagTop = (box) => tagBottom(box) - TAG.height;
/** @param {Box} box */
const boxBottom = (box) => LINE_HEIGHT - 1 + Math.min(box.depth, 2) * 3;

/** @param {Mark} mark @param {string} colour @returns {Shape[]} */
export function entityShapes({ entity, boxes }, colour) {
  return boxes.flatMap((box) => {
    const base = { id: entity.id, item: entity, y: box.row.y, colour };
    const out = 1 + Math.min(box.depth, 2) * 2;
    /** @type {Span} */
    const x = [round(box.x[0] - out), round(box.x[1] + out)];
    /** @type {Part[]} */
    const outline = [
      rect(x, box.depth ? tagBottom(box) : 1, boxBottom(box)),
      ["path", { class: "underline", d: `M${x[0]} ${boxBottom(box)}H${x[1]}` }],
    ];
    if (box.lane && !box.depth)
      outline.push(["path", { d: `M${round(middle(box.x))} 1V${tagBottom(box)}` }]);
    const tag = [
      rect(box.tag, tagTop(box), tagBottom(box)),
      text(middle(box.tag), tagBottom(box) - 4, box.caption),
    ];
    return [
      { ...base, layer: "boxes", kind: box.depth ? "outer" : "", parts: outline },
      { ...base, layer: "tags", parts: tag },
    ];
  });
}

/** @param {Arc} arc @param {Layout["lanes"]} lanes @param {boolean} symmetric @returns {Shape[]} */
export function linkShapes({ link, ports, runs, margin, hub }, lanes, symmetric) {
  const y = runs[0].row.y;
  /** @param {Run} run */
  const runY = ({ row, lane }) =>
    row.y - y - must(lanes.get(row)).tags * TAG.lane - ARC.clearance - lane * ARC.lane + 0.5;
  const [head, tail] = ports.map(({ x, box, below }) => [
    round(x),
    box.row.y - y + (below ? boxBottom(box) + 1 : tagTop(box) - 1),
  ]);
  const [first, last] = [runs[0], must(runs.at(-1))].map((run) => runY(run) + (run.dips ? 8 : 0));
  const detour = margin
    ? [
        [margin.x, first],
        [margin.x, last],
      ]
    : [];
  const points = [head, [head[0], first], ...detour, [tail[0], last], tail];
  // Drawn from the trunk outwards, or the dashes of links that share it would fill in the gaps.
  const d = rounded(hub ? points.reverse() : points);
  /** @type {Part[]} */
  const line = [
    ["path", { class: "reach", d }],
    ["path", { class: "line", d }],
  ];
  if (!symmetric) {
    const back = ports[1].below ? 7 : -7;
    line.push(["path", { class: "arrow", d: `M${tail}l-3.5 ${back}h7z` }]);
  }
  const captions = runs.flatMap((run) => [
    rect(run.label, runY(run) - 6.5, runY(run) + 6.5),
    text(middle(run.label), runY(run) + 4, run.caption),
  ]);
  const base = { id: link.id, item: link, y };
  return [
    { ...base, layer: "arcs", parts: line },
    { ...base, layer: "captions", parts: captions },
  ];
}

/**
 * A path through the points, with its corners rounded.
 * @param {number[][]} points
 */
function rounded(points) {
  /** @param {number[]} corner @param {number[]} other */
  const near = (corner, other) =>
    corner.map((value, axis) => value + clamp((other[axis] - value) / 2, -6, 6));
  const corners = points
    .slice(1, -1)
    .map(
      (corner, place) =>
        `L${near(corner, points[place])}Q${corner} ${near(corner, points[place + 2])}`,
    );
  return `M${points[0]}${corners.join("")}L${points.at(-1)}`;
}

/** @param {Piece[]} pieces @returns {Shape[]} */
export function selectionShapes(pieces) {
  return pieces.map(({ row, x }) => ({
    layer: "selection",
    y: row.y,
    parts: [rect([x[0] - 1, x[1] + 1], 0, LINE_HEIGHT)],
  }));
}

/**
 * The grips at each end of each fragment, by which the mouse resizes an entity.
 * @param {Mark} mark
 * @returns {Shape[]}
 */
export function gripShapes({ boxes }) {
  return [...Map.groupBy(boxes, (box) => box.part)].flatMap(([part, own]) =>
    [own[0], must(own.at(-1))].map(({ row, x }, edge) => {
      const side = row.element.dir === "rtl" ? 1 - edge : edge;
      const at = x[side] + (side ? 2 : -2);
      const parts = [
        rect([at - 2, at + 2], 5, LINE_HEIGHT - 5, { "data-part": part, "data-edge": edge }),
      ];
      return { layer: "handles", kind: "grip", y: row.y, parts };
    }),
  );
}

/**
 * On top of the entity's tag, or beside it if another tag is there.
 * @param {Mark} mark
 * @param {string} letter
 * @param {Layout["lanes"]} lanes
 * @returns {Shape}
 */
export function letterShape({ entity, boxes: [box] }, letter, lanes) {
  /** @type {Span} */
  const spot = [middle(box.tag) - 10, middle(box.tag) + 10];
  const covered = must(lanes.get(box.row)).boxes.some(
    (other) => other.lane === box.lane + 1 && overlap(other.tag, spot),
  );
  const [left, top] = covered ? [box.tag[0] - 15, tagTop(box) - 2] : [spot[0], tagTop(box) - 19];
  const parts = [
    rect([left, left + 19], top, top + 20),
    text(left + 9.5, top + 15, letter.toUpperCase()),
  ];
  return { layer: "handles", kind: "letter", id: entity.id, y: box.row.y, parts };
}

/** @param {Point} from @param {Point} to @returns {Shape} */
export function dragLineShape(from, to) {
  return { layer: "handles", kind: "drag-line", y: 0, parts: [["path", { d: `M${from}L${to}` }]] };
}
