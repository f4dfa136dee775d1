// Every command, with its keys. The keyboard, the buttons and the key reference all read this list.
//
// Of the commands that share a key, the first that applies is run.

import { must } from "../shared/must.js";
import { askComment } from "./dialogs.js";
import * as edits from "./edits.js";
import { showGuidelines, showKeys } from "./help.js";
import { moreLetters, startLinking } from "./linking.js";
import { entityOf, isOffered, shownAttributes } from "./markup.js";
import * as moves from "./moves.js";
import { pick } from "./picker.js";
import { endsOf, quoted } from "./wording.js";

/** @import { Editor } from "./editor.js" */
/** @import { LinkChoice } from "./markup.js" */
/** @import { Screen, TaskScreen } from "./screen.js" */

/**
 * What a key or a click does. `always` is for one that needs no task on the screen, and `repeats`
 * lets a held key or a double click run it again.
 * @typedef {(screen: TaskScreen) => unknown} Handler
 * @typedef {{always: true, run: (screen: Screen) => unknown}} Anytime
 * @typedef {{always?: undefined, run: Handler, when?: Handler}} OnTask
 * @typedef {(Anytime | OnTask) & {repeats?: boolean}} Action
 * @typedef {Action & {keys: string[], title?: string | ((screen: TaskScreen) => string)}} Command
 */

const DIGITS = "1234567890";
/** @param {number} place */
export const digitFor = (place) => DIGITS[place];
/** @param {string | null} digit */
export const placeOf = (digit) => (digit ? DIGITS.indexOf(digit) : -1);

/** @param {Editor} editor */
export const asksPair = (editor) => editor.pair && !editor.mode;
/** @param {Editor} editor */
export const pairChoices = (editor) => editor.rules.linkChoices(...must(editor.pair));

/** @param {TaskScreen} screen @param {LinkChoice | null | undefined} choice */
export function answer({ editor, tasks }, choice) {
  edits.answerPair(editor, choice);
  tasks.finish("confirm");
}

/** @param {Editor} editor */
function flippedPair(editor) {
  const [link] = asksPair(editor) ? edits.pairLinks(editor) : [];
  return link && edits.flipped(editor, link);
}

/** @param {TaskScreen} screen */
async function pickLabel({ editor }) {
  const options = editor.rules.entities.map(({ name, description, colour, key }) => ({
    name,
    value: name,
    detail: description,
    colour,
    key,
  }));
  const label = await pick(
    `Label ${quoted(editor, editor.entity ?? { fragments: [must(editor.span)] })}`,
    options,
  );
  if (label) edits.applyLabel(editor, label);
}

/** @param {TaskScreen} screen */
async function pickType({ editor }) {
  const link = must(editor.link);
  const options = edits
    .linkChoices(editor)
    .map((value, place) => ({
      name: value.label,
      value,
      detail: endsOf(editor, value),
      key: digitFor(place),
    }));
  const choice = await pick("Type of link", options);
  if (choice) edits.setLink(editor, choice, [link]);
}

/** @param {TaskScreen} screen */
async function pickAttribute({ editor }) {
  const entity = must(editor.target);
  const choices = editor.rules.attributeChoices(entity.label);
  const options = choices.map((choice, place) => ({
    name: choice.value === "true" ? choice.name : `${choice.name}: ${choice.value}`,
    value: choice,
    detail:
      shownAttributes(entity)[choice.name] === choice.value ? "✓ set; choose it to clear it" : "",
    key: digitFor(place),
  }));
  const choice =
    choices.length === 1
      ? choices[0]
      : await pick(`Attributes of ${quoted(editor, entity)}`, options);
  if (choice) edits.toggleAttribute(editor, entity, choice);
}

/** @param {TaskScreen} screen */
function attributeTitle({ editor }) {
  const choices = editor.target ? editor.rules.attributeChoices(editor.target.label) : [];
  return choices.length === 1 ? choices[0].name : "Attributes";
}

/** @param {{editor: Editor}} screen */
const isFinished = ({ editor }) =>
  ["confirmed", "awaiting"].includes(editor.sheet.state) && editor.sheet.queue !== "mistake";

/** @param {TaskScreen} screen */
async function flag({ editor, tasks }) {
  const comment = await askComment(editor.sheet.comment, isFinished({ editor }));
  if (comment === undefined) return;
  editor.sheet.comment = comment;
  tasks.finish("flag", comment);
}

/** @param {number} step @param {boolean} atStart @returns {Handler} */
function stretch(step, atStart) {
  return ({ editor }) =>
    editor.entity
      ? edits.resize(editor, atStart ? 0 : 1, step)
      : moves.extend(editor, step, atStart);
}

/** @param {TaskScreen} screen */
function toggleCharacters({ editor }) {
  editor.words.byCharacter = !editor.words.byCharacter;
  editor.select(editor.focus);
}

/** @param {TaskScreen} screen */
const linking = ({ editor }) => editor.mode?.linking;
/** @param {TaskScreen} screen */
const notLinking = (screen) => !linking(screen);
/** @param {TaskScreen} screen */
const free = ({ editor }) => !editor.mode;
/** @param {TaskScreen} screen */
const readOn = ({ editor, view }) =>
  editor.sheet.unit !== "pair" && editor.sheet.state !== "confirmed" && !view.readToEnd;
/** @param {string[]} keys @param {Handler} run @returns {Command & OnTask} */
const move = (keys, run) => ({ keys, run, when: notLinking, repeats: true });
/**
 * @param {string[]} keys
 * @param {number} pages
 * @param {Handler} [when]
 * @returns {Command} */
const scroll = (keys, pages, when) => ({
  keys,
  when,
  run: (/** @type {TaskScreen} */ { view }) => view.scrollPages(pages),
  repeats: true,
});

/** @type {Record<string, Command>} */
export const COMMANDS = {
  addPart: {
    title: "Add these words",
    keys: ["Enter", "p"],
    when: ({ editor }) => editor.mode?.partOf && editor.span,
    run: ({ editor }) =>
      edits.togglePart(editor, entityOf(editor.markup, editor.mode?.partOf), must(editor.span)),
  },
  readOn: {
    title: "Read on",
    keys: ["Enter"],
    when: (screen) => free(screen) && readOn(screen),
    run: ({ view }) => view.scrollPages(1),
  },
  confirm: {
    title: "Confirm",
    keys: ["Enter", "Shift+Enter"],
    when: free,
    run: ({ tasks }) => tasks.finish("confirm"),
  },
  skip: { title: "Skip", keys: ["s"], when: free, run: ({ tasks }) => tasks.finish("skip") },
  flag: { title: "Flag", keys: ["f"], when: free, run: flag },
  reopen: {
    title: "Unconfirm",
    keys: ["u"],
    when: (screen) => free(screen) && isFinished(screen),
    run: ({ tasks }) => tasks.finish("reopen"),
  },
  back: { title: "Back", keys: ["b"], always: true, run: ({ tasks }) => tasks.back() },
  queue: { keys: ["q"], always: true, run: ({ tasks }) => tasks.nextQueue() },

  no: {
    title: "No link",
    keys: ["n"],
    when: ({ editor }) => asksPair(editor),
    run: (screen) => answer(screen, null),
  },
  flipPair: {
    title: "The other way",
    keys: ["x"],
    when: ({ editor }) => flippedPair(editor),
    run: (screen) => answer(screen, flippedPair(screen.editor)),
  },

  nextWord: move(["Right"], ({ editor }) => moves.toWord(editor, 1)),
  previousWord: move(["Left"], ({ editor }) => moves.toWord(editor, -1)),
  nextRow: move(["Down"], ({ editor, view }) => moves.toRow(editor, view.rows, 1)),
  previousRow: move(["Up"], ({ editor, view }) => moves.toRow(editor, view.rows, -1)),
  nextEntity: { title: "Next entity", ...move(["Tab"], ({ editor }) => moves.toEntity(editor, 1)) },
  // With nothing selected, Shift+Tab is the keyboard's way out to the rest of the page.
  previousEntity: {
    ...move(["Shift+Tab"], ({ editor }) => moves.toEntity(editor, -1)),
    when: ({ editor }) => editor.focus,
  },
  nextLink: { title: "Next link", ...move(["j"], ({ editor }) => moves.toLink(editor, 1)) },
  previousLink: move(["k"], ({ editor }) => moves.toLink(editor, -1)),
  endLater: move(["Shift+Right"], stretch(1, false)),
  endEarlier: move(["Shift+Left"], stretch(-1, false)),
  startLater: move(["Ctrl+Shift+Right", "Alt+Shift+Right"], stretch(1, true)),
  startEarlier: move(["Ctrl+Shift+Left", "Alt+Shift+Left"], stretch(-1, true)),
  pageDown: scroll(["PageDown"], 1),
  pageUp: scroll(["PageUp"], -1),
  scrollDown: scroll(["Down"], 0.3, linking),
  scrollUp: scroll(["Up"], -0.3, linking),
  characters: {
    title: ({ editor }) => (editor.words.byCharacter ? "By words" : "By characters"),
    keys: ["c"],
    run: toggleCharacters,
  },
  cancel: { title: "Cancel", keys: ["Escape"], run: ({ editor }) => editor.select(null) },

  label: {
    title: "Label",
    keys: ["l"],
    when: ({ editor }) => !editor.mode && (editor.span || editor.entity),
    run: pickLabel,
  },
  attribute: {
    title: attributeTitle,
    keys: ["a"],
    run: pickAttribute,
    when: ({ editor }) =>
      editor.target && editor.rules.attributeChoices(editor.target.label).length,
  },
  part: {
    title: "Add a part",
    keys: ["p"],
    when: ({ editor }) => !editor.mode && editor.target,
    run: ({ editor }) => {
      const { id } = must(editor.target);
      editor.select({ id }, { partOf: id });
    },
  },
  moreLetters: {
    title: "More letters",
    keys: ["Space"],
    run: ({ editor }) => moreLetters(editor),
    when: ({ view }) => view.letters && [...view.letters.values()].includes(undefined),
  },
  keep: {
    title: "Keep",
    keys: ["Space"],
    run: ({ editor }) => edits.keep(editor),
    when: ({ editor }) => !editor.mode && isOffered(editor.link ?? editor.target),
  },
  remove: {
    title: "Remove",
    keys: ["Delete", "Backspace"],
    run: ({ editor }) => edits.remove(editor),
    when: ({ editor }) => !editor.mode && (editor.link ?? editor.target),
  },

  link: {
    title: ({ editor }) => (editor.target ? "Link to…" : "Add a link"),
    keys: ["r"],
    run: ({ editor }) => startLinking(editor),
    when: ({ editor }) => !editor.mode && editor.rules.relations.length,
  },
  nextType: {
    title: "Next type",
    keys: ["t"],
    run: ({ editor }) => edits.nextType(editor),
    when: ({ editor }) =>
      editor.link && edits.linkChoices(editor).some(({ label }) => label !== editor.link?.label),
  },
  pickType: {
    title: "Choose type",
    keys: ["l"],
    run: pickType,
    when: ({ editor }) => editor.link && edits.linkChoices(editor).length > 1,
  },
  flip: {
    title: "Flip",
    keys: ["x"],
    when: ({ editor }) => editor.link && edits.flipped(editor, editor.link),
    run: ({ editor }) => {
      const link = must(editor.link);
      edits.setLink(editor, must(edits.flipped(editor, link)), [link]);
    },
  },

  undo: {
    title: "Undo",
    keys: ["Ctrl+z"],
    repeats: true,
    when: ({ editor }) => editor.canUndo,
    run: ({ editor }) => editor.undo(),
  },
  redo: {
    title: "Redo",
    keys: ["Ctrl+y", "Ctrl+Shift+z"],
    repeats: true,
    when: ({ editor }) => editor.canRedo,
    run: ({ editor }) => editor.redo(),
  },
  guidelines: {
    title: "Guidelines",
    keys: ["g"],
    always: true,
    run: ({ tasks }) => tasks.project && showGuidelines(tasks.project),
  },
  keys: {
    title: "All keys",
    keys: ["h", "?"],
    always: true,
    run: ({ tasks }) => tasks.rules && showKeys(COMMANDS, tasks.rules),
  },
};

/** @param {Action} command @param {Screen} screen */
export const applies = (command, screen) =>
  Boolean(command.always || (screen.hasTask() && (!command.when || command.when(screen))));
