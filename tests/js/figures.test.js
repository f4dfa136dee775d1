import "./page.js";
import assert from "node:assert/strict";
import { test } from "node:test";
import { notesNeeded, scoreTable } from "#static/scores/tables.js";
import { h } from "#static/shared/dom.js";
import { estimate, excerpt } from "#static/shared/figures.js";

const shown = (content) => h("div", {}, content).textContent;
const rowsOf = (table) =>
  [...table.querySelectorAll("tr")].map((row) =>
    [...row.children].map((cell) => cell.textContent).join(" | "),
  );

test("an estimate has tenths only where its interval is narrow, and no figure without one", () => {
  assert.equal(shown(estimate(0.843, [0.79, 0.884])), "84% (79–88)");
  assert.equal(shown(estimate(0.843, [0.831, 0.856])), "84.3% (83.1–85.6)");
  assert.equal(shown(estimate(0.843, null)), "too few to tell");
});

test("an excerpt marks what is picked out", () => {
  assert.equal(
    excerpt([
      ["no ", false],
      ["<fever>", true],
    ]).innerHTML,
    "no <mark>&lt;fever&gt;</mark>",
  );
});

test("half the margin needs four times the notes, and no examples give no guess", () => {
  const score = { support: 40, interval: [0.5, 0.75] };
  assert.equal(notesNeeded(score, 30, 0.125), 30);
  assert.equal(notesNeeded(score, 30, 0.0625), 120);
  assert.equal(notesNeeded({ support: 5, interval: null }, 10, 0.05), 490);
  assert.equal(notesNeeded({ support: 0, interval: null }, 10, 0.05), null);
});

test("each score has its own interval, and rare labels get rows only when asked", () => {
  const Drug = {
    support: 40,
    precision: 0.9,
    recall: 0.7,
    f1: 0.8,
    interval: [0.7, 0.9],
    precision_interval: [0.8, 1],
    recall_interval: [0.6, 0.8],
  };
  const labels = { Drug, Dose: { support: 3, interval: null } };
  const scores = {
    entities: { micro: Drug, labels },
    attributes: { labels: {} },
    relations: { labels: {} },
  };
  assert.deepEqual(rowsOf(scoreTable(scores)).slice(2), [
    "Drug | 40 | 90% (80–100) | 70% (60–80) | 80% (70–90)",
    "Too few to tell: Dose.",
  ]);
  assert.equal(rowsOf(scoreTable(scores, { all: true })).at(-1), "Dose | 3 | too few to tell");
});
