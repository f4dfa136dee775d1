// A chart of the share of suggestions accepted unchanged, as the work goes on.

import { h, svg } from "../shared/dom.js";
import { count, number, percent } from "../shared/words.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [480, 160, 44, 466, 10, 122];

export function acceptance(rounds) {
  let tasks = 0;
  const points = rounds
    .map((round) => ({
      ...round,
      upTo: (tasks += round.tasks),
      share: round.accepted / round.suggested,
    }))
    .filter((point) => point.suggested);
  if (!points.length) {
    return [
      h(
        "p",
        { class: "muted" },
        "Once you confirm passages that came with suggestions, this shows how often they were right.",
      ),
    ];
  }
  const last = points.at(-1);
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

function chart(points, tasks) {
  const x = (done) => LEFT + ((RIGHT - LEFT) * done) / tasks;
  const y = (share) => BOTTOM - (BOTTOM - TOP) * share;
  const level = (share) => [
    svg("line", { x1: LEFT, x2: RIGHT, y1: y(share), y2: y(share) }),
    svg("text", { x: LEFT - 8, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
  ];
  const below = (at, drop, text) =>
    svg("text", { x: at, y: BOTTOM + drop, "text-anchor": "middle" }, text);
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
