// The edits a person can make, the same by key and by mouse.

import { must } from "../shared/must.js";
import * as marks from "./markup.js";
import { say } from "./messages.js";
import { overlap } from "./spans.js";

/** @import { Editor } from "./editor.js" */
/** @import { Entity, Item, Link, LinkChoice } from "./markup.js" */
/** @import { Span } from "./spans.js" */

/** @param {Editor} editor @param {string} label */
export function applyLabel(editor, label) {
  const { markup, span, entity } = editor;
  if (entity) return relabel(editor, entity, label);
  if (!span) return say("Select some words first, with the mouse or the arrow keys.");
  editor.words.byCharacter = false;
  const exact = markup.entities.filter((other) => `${other.fragments}` === `${span}`);
  const same =
    exact.find((other) => other.label === label) ?? exact.find((other) => other.suggested);
  if (same) return relabel(editor, same, label);
  // Marking over a suggestion with its own label corrects its edges, and keeps its links.
  const near = markup.entities.filter(
    (other) =>
      other.suggested && other.label === label && other.fragments.some((f) => overlap(f, span)),
  );
  const base = near.length === 1 ? near[0] : marks.newEntity(label);
  setFragments(editor, base, [span]);
}

/** @param {Editor} editor @param {Entity} entity @param {string} label */
function relabel(editor, entity, label) {
  const markup = marks.relabel(editor.markup, entity, label, editor.rules);
  const lost = editor.markup.relations.length - markup.relations.length;
  if (lost) say(`Removed ${lost === 1 ? "a link" : `${lost} links`} that did not fit ${label}.`);
  editor.reshape(markup, entity.id);
}

/** @param {Editor} editor @param {Entity} entity @param {Span[]} fragments */
export function setFragments(editor, entity, fragments) {
  editor.reshape(marks.putEntity(editor.markup, { ...entity, fragments }), entity.id);
}

/** @param {Editor} editor @param {number} edge @param {number} step */
export function resize(editor, edge, step) {
  const entity = must(editor.entity);
  const index = edge ? entity.fragments.length - 1 : 0;
  const moved = editor.words.moveEdge(entity.fragments[index], edge, step);
  if (moved) setFragments(editor, entity, entity.fragments.with(index, moved));
}

/**
 * Add the words to the entity or, if they are part of it already, take them out.
 * @param {Editor} editor
 * @param {Entity} entity
 * @param {Span} span
 */
export function togglePart(editor, entity, span) {
  const inside = entity.fragments.some((part) => part[0] <= span[0] && span[1] <= part[1]);
  if (!inside) return setFragments(editor, entity, [...entity.fragments, span]);
  const rest = entity.fragments.flatMap((part) => {
    if (!overlap(part, span)) return [part];
    /** @type {Span[]} */
    const sides = [
      [part[0], span[0]],
      [span[1], part[1]],
    ];
    return sides.map((side) => trim(editor.sheet.text, side)).filter(([start, end]) => start < end);
  });
  if (rest.length) setFragments(editor, entity, rest);
  else editor.select({ id: entity.id });
}

/** @param {string} text @param {Span} span @returns {Span} */
function trim(text, [start, end]) {
  const words = text.slice(start, end);
  return [end - words.trimStart().length, start + words.trimEnd().length];
}

/**
 * @param {Editor} editor
 * @param {Entity} entity
 * @param {{name: string, value: string}} attribute
 */
export function toggleAttribute(editor, entity, { name, value }) {
  const { [name]: old, ...others } = marks.shownAttributes(entity);
  const attributes = old === value ? others : { ...others, [name]: value };
  const changed = { ...entity, attributes, proposed: {} };
  editor.apply(marks.putEntity(editor.markup, changed), { id: entity.id });
}

/** @param {Editor} editor @param {Item} item */
export function remove(editor, item = must(editor.link ?? editor.target)) {
  const { markup } = editor;
  if (!item.fragments) editor.apply(marks.removeLink(markup, item), null);
  // The words stay selected, so that the keys go on from here.
  else editor.apply(marks.removeEntity(markup, item.id), { span: item.fragments[0] });
}

/** @param {Editor} editor */
export function keep(editor) {
  if (editor.link) setLink(editor, editor.link);
  else {
    const entity = must(editor.target);
    const attributes = marks.shownAttributes(entity);
    editor.apply(marks.putEntity(editor.markup, { ...entity, attributes, proposed: {} }));
  }
}

/** @param {Editor} editor @param {LinkChoice} choice @param {Link[]} replaced */
export function setLink(editor, choice, replaced = []) {
  editor.apply(marks.putLink(editor.markup, choice, replaced), { id: marks.linkId(choice) });
}

/**
 * Link two entities at once, with the likeliest type. The person can then change it.
 * @param {Editor} editor
 * @param {Entity} a
 * @param {Entity} b
 */
export function link(editor, a, b) {
  const { markup, rules } = editor;
  const existing = markup.relations.filter((old) => marks.joins(old, a.id, b.id));
  const suggested = existing.find((old) => old.suggested);
  if (suggested) return setLink(editor, suggested);
  const choices = rules
    .linkChoices(a, b)
    .filter((c) => !existing.some((old) => rules.same(old, c)));
  if (existing.length) {
    // A second link between the same two is rare, so it is made only when asked for twice.
    const again = choices.length && editor.lastLinked === existing[0];
    editor.lastLinked = existing[0];
    if (again) return setLink(editor, choices[0]);
    say(
      `These are linked already.${choices.length ? " Link them again to add a second type." : ""}`,
    );
    return editor.select({ id: existing[0].id });
  }
  if (!choices.length) return say(`The labels allow no link between ${a.label} and ${b.label}.`);

  /** @param {LinkChoice} link */
  const kinds = (link) =>
    marks
      .ends(markup, link)
      .map((end) => end.label)
      .join();
  /** @param {LinkChoice} choice */
  const uses = (choice) =>
    markup.relations.filter((old) => old.label === choice.label && kinds(old) === kinds(choice))
      .length;
  setLink(editor, choices.toSorted((x, y) => uses(y) - uses(x))[0]);
}

/**
 * What the selected link could be, in an order that stays the same when it is flipped.
 * @param {Editor} editor
 */
export function linkChoices({ markup, rules, link }) {
  const [first, second] = marks.inReadingOrder(marks.ends(markup, must(link)));
  return rules.linkChoices(first, second);
}

/** @param {Editor} editor */
export function nextType(editor) {
  const { rules, markup } = editor;
  const link = must(editor.link);
  /** @param {LinkChoice} c */
  const taken = (c) => markup.relations.some((other) => other !== link && rules.same(other, c));
  const choices = linkChoices(editor).filter((choice) => !taken(choice));
  const place = choices.findIndex((choice) => rules.same(choice, link));
  if (choices.length) setLink(editor, choices[(place + 1) % choices.length], [link]);
}

/**
 * The link the other way round, if the schema allows that.
 * @param {Editor} editor
 * @param {LinkChoice} link
 */
export function flipped({ markup, rules }, link) {
  const [head, tail] = marks.ends(markup, link);
  const choices = rules.linkChoices(tail, head);
  if (rules.isSymmetric(link.label)) return undefined;
  return choices.find((choice) => choice.label === link.label && choice.head === link.tail);
}

/** @param {Editor} editor */
export function pairLinks({ markup, pair }) {
  const [a, b] = must(pair);
  return markup.relations.filter((link) => marks.joins(link, a.id, b.id));
}

/**
 * Leave the pair with this one link, or with none.
 * @param {Editor} editor
 * @param {LinkChoice | null | undefined} choice
 */
export function answerPair(editor, choice) {
  const old = pairLinks(editor);
  const { markup } = editor;
  editor.apply(
    choice ? marks.putLink(markup, choice, old) : old.reduce(marks.removeLink, markup),
    null,
  );
}
