// The test scores in brief.

import {
  hasFigure,
  noScores,
  scoredOn,
  scoreTable,
  shortfall,
  waitingNotice,
} from "../scores/tables.js";
import { api } from "../shared/api.js";
import { byId, draw, h } from "../shared/dom.js";
import { attempt } from "../shared/feedback.js";
import { follower } from "../shared/jobs.js";

/** @import { Scores } from "../scores/tables.js" */

export function startScores() {
  const follow = follower(
    () => api("GET /scores"),
    byId("scoring"),
    ({ assessment, splits, waiting }, running) => {
      const test = assessment?.splits.test;
      byId("score", HTMLButtonElement).disabled = running || !splits.test?.confirmed_words;
      /** @param {{scores: Scores}} split */
      const table = ({ scores }) =>
        hasFigure(scores)
          ? h("div", { class: "small" }, scoreTable(scores, { brief: true }))
          : shortfall(splits.test);
      draw(
        "scores",
        test ? [scoredOn(assessment, "test"), table(test)] : noScores(splits.test, waiting),
        waitingNotice(waiting),
        h(
          "p",
          { class: "small" },
          h("a", { href: "/scores" }, "All scores, errors and rare events"),
        ),
      );
    },
  );
  byId("score").addEventListener("click", () =>
    attempt(byId("scoring"), () => api("POST /scores", { body: {} }).then(follow)),
  );
  follow();
}
