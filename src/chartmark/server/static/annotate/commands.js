// Every command, with its keys. The keyboard, the buttons and the key reference all read this list.
//
// `when` and `run` are given the screen: `{editor, view, tasks}`. Of the commands that share a key,
// the first that applies is run. `repeats` lets a held key or a double click run it again.

import { askComment } from "./dialogs.js";
import * as edits from "./edits.js";
import { showGuidelines, showKeys } from "./help.js";
import { moreLetters, startLinking } from "./linking.js";
import { find, isOffered, shownAttributes } from "./markup.js";
import * as moves from "./moves.js";
import { pick } from "./picker.js";
import { endsOf, quoted } from "./wording.js";

const DIGITS = "1234567890";
export const digitFor = (place) => DIGITS[place];
export const placeOf = (digit) => (digit ? DIGITS.indexOf(digit) : -1);

export const asksPair = (editor) => editor.pair && !editor.mode;
export const pairChoices = (editor) => editor.rules.linkChoices(...editor.pair);

export function answer({ editor, tasks }, choice) {
  edits.answerPair(editor, choice);
  tasks.finish("confirm");
}

function flippedPair(editor) {
  const [link] = asksPair(editor) ? edits.pairLinks(editor) : [];
  return link && edits.flipped(editor, link);
}

async function pickLabel({ editor }) {
  const options = editor.rules.entities.map(({ name, description, colour, key }) => ({
    name,
    value: name,
    detail: description,
    colour,
    key,
  }));
  const label = await pick(
    `Label ${quoted(editor, editor.entity ?? { fragments: [editor.span] })}`,
    options,
  );
  if (label) edits.applyLabel(editor, label);
}

async function pickType({ editor }) {
  const { link } = editor;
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

async function pickAttribute({ editor }) {
  const entity = editor.target;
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

function attributeTitle({ editor }) {
  const choices = editor.target ? editor.rules.attributeChoices(editor.target.label) : [];
  return choices.length === 1 ? choices[0].name : "Attributes";
}

const isFinished = ({ editor }) =>
  ["confirmed", "awaiting"].includes(editor.sheet.state) && editor.sheet.queue !== "mistake";

async function flag({ editor, tasks }) {
  const comment = await askComment(editor.sheet.comment, isFinished({ editor }));
  if (comment === undefined) return;
  editor.sheet.comment = comment;
  tasks.finish("flag", comment);
}

function stretch(step, atStart) {
  return ({ editor }) =>
    editor.entity
      ? edits.resize(editor, atStart ? 0 : 1, step)
      : moves.extend(editor, step, atStart);
}

function toggleCharacters({ editor }) {
  editor.words.byCharacter = !editor.words.byCharacter;
  editor.select(editor.focus);
}

const linking = ({ editor }) => editor.mode?.linking;
const notLinking = (screen) => !linking(screen);
const free = ({ editor }) => !editor.mode;
const readOn = ({ editor, view }) =>
  editor.sheet.unit !== "pair" && editor.sheet.state !== "confirmed" && !view.readToEnd;
const move = (keys, run) => ({ keys, run, when: notLinking, repeats: true });
const scroll = (keys, pages, when) => ({
  keys,
  when,
  run: ({ view }) => view.scrollPages(pages),
  repeats: true,
});

export const COMMANDS = {
  addPart: {
    title: "Add these words",
    keys: ["Enter", "p"],
    when: ({ editor }) => editor.mode?.partOf && editor.span,
    run: ({ editor }) =>
      edits.togglePart(editor, find(editor.markup, editor.mode.partOf), editor.span),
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
    run: ({ editor }) => editor.select({ id: editor.target.id }, { partOf: editor.target.id }),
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
      editor.link && edits.linkChoices(editor).some(({ label }) => label !== editor.link.label),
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
    run: ({ editor }) => edits.setLink(editor, edits.flipped(editor, editor.link), [editor.link]),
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
    run: ({ tasks }) => showGuidelines(tasks.project),
  },
  keys: {
    title: "All keys",
    keys: ["h", "?"],
    always: true,
    run: ({ tasks }) => showKeys(COMMANDS, tasks.rules),
  },
};

export const applies = (command, screen) =>
  Boolean(command.always || (screen.editor && (!command.when || command.when(screen))));
