// A chart of the share of suggestions accepted unchanged, as the work goes on.

import { h, svg } from "../shared/dom.js";
import { count, number, percent } from "../shared/words.js";

/** @typedef {Reply<"GET /status">["acceptance"][number]} Round */

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [480, 160, 44, 466, 10, 122];

/** @param {Round[]} rounds */
export function acceptance(rounds) {
  let tasks = 0;
  const points = rounds
    .map((round) => {
      tasks += round.tasks;
      return { ...round, upTo: tasks, share: round.accepted / round.suggested };
    })
    .filter((point) => point.suggested);
  const last = points.at(-1);
  if (!last) {
    return [
      h(
        "p",
        { class: "muted" },
        "Once you confirm passages that came with suggestions, this shows how often they were right.",
      ),
    ];
  }
  return [
    h(
      "p",
      { class: "small" },
      h("strong", {}, percent(last.share)),
      ` most recently: ${number(last.accepted)} of ${count(last.suggested, "suggestion")} in ${count(last.tasks, "task")}.`,
      last.added > 0 && ` You added or corrected ${number(last.added)}.`,
    ),
    points.length > 1
      ? chart(points, tasks)
      : h("p", { class: "muted small" }, "A chart appears after a few more."),
    h(
      "p",
      { class: "muted small" },
      "This is not the model’s accuracy: the queue picks the passages it is least sure of.",
    ),
  ];
}

/** @param {(Round & {upTo: number, share: number})[]} points @param {number} tasks */
function chart(points, tasks) {
  /** @param {number} done */
  const x = (done) => LEFT + ((RIGHT - LEFT) * done) / tasks;
  /** @param {number} share */
  const y = (share) => BOTTOM - (BOTTOM - TOP) * share;
  /** @param {number} share */
  const level = (share) => [
    svg("line", { x1: LEFT, x2: RIGHT, y1: y(share), y2: y(share) }),
    svg("text", { x: LEFT - 8, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
  ];
  /** @param {number} at @param {number} drop @param {string} text */
  const below = (at, drop, text) =>
    svg("text", { x: at, y: BOTTOM + drop, "text-anchor": "middle" }, text);
  /** @param {(typeof points)[number]} p */
  const dot = (p) =>
    svg(
      "circle",
      { cx: x(p.upTo), cy: y(p.share), r: 3.5 },
      svg("title", {}, `${p.accepted} of ${p.suggested} (${percent(p.share)})`),
    );
  const description = `Share accepted, oldest first: ${points.map((p) => percent(p.share)).join(", ")}`;
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": description },
    [0, 0.5, 1].map(level),
    [0, Math.round(tasks / 2), tasks].map((done) => below(x(done), 17, number(done))),
    below(x(tasks / 2), 34, "Tasks confirmed"),
    svg("polyline", { points: points.map((p) => `${x(p.upTo)},${y(p.share)}`).join(" ") }),
    points.map(dot),
  );
}
