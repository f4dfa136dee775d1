// The label editor: it holds the draft, acts on it, and saves it.

import { api } from "../shared/api.js";
import { byId } from "../shared/dom.js";
import { attempt, notice } from "../shared/feedback.js";
import { count } from "../shared/words.js";
import * as drafts from "./draft.js";
import { markUnsaved, reload, state, unsaved, watch } from "./project.js";
import { askMerge, askRetire, used } from "./questions.js";
import { table } from "./tables.js";

/** @import { Draft, Item, Layer } from "./draft.js" */

/** @typedef {typeof editor} LabelEditor */

const result = byId("save-result");

const fingerprint = () => JSON.stringify(drafts.toChange(editor.draft));
let saved = "";
/** @type {(() => void)[]} */
let followers = [];

export const editor = {
  /**
   * No project has this revision, so the first one read takes its place.
   * @type {Draft}
   */
  draft: { revision: -1, entities: [], relations: [], attributes: [] },

  /**
   * Call `update` now and whenever the draft changes, until the next redraw.
   * @param {() => void} update
   */
  follow(update) {
    followers.push(update);
  },

  changed() {
    const dirty = fingerprint() !== saved;
    for (const update of followers) update();
    result.replaceChildren();
    byId("unsaved").hidden = !dirty;
    byId("unsaved-detail").textContent = renamesInWords();
    markUnsaved("labels", dirty);
  },

  /** @param {string} [focusId] */
  redraw(focusId) {
    const id = focusId ?? document.activeElement?.id;
    followers = [];
    byId("editor").replaceChildren(...drafts.LAYERS.map((layer) => table(layer, editor)));
    editor.changed();
    if (id) document.getElementById(id)?.focus();
  },

  /** @param {Layer} layer */
  add(layer) {
    editor.redraw(`name-${drafts.add(editor.draft, layer).id}`);
  },

  async addDenials() {
    await attempt(byId("trouble"), async () => {
      const { medication } = await api("GET /templates");
      drafts.addDenials(editor.draft, medication);
      editor.redraw("add-attributes");
    });
  },

  /** @param {Item} item */
  restore(item) {
    drafts.restore(editor.draft, item);
    editor.redraw(`name-${item.id}`);
  },

  /** @param {Layer} layer @param {Item} item */
  async retire(layer, item) {
    if (item.sources.length && !(await askRetire(layer, item))) return;
    drafts.retire(editor.draft, layer, item);
    editor.redraw(`add-${layer}`);
  },

  /** @param {Layer} layer @param {Item} item */
  async merge(layer, item) {
    await attempt(byId("trouble"), reload); // The question gives counts, which must be today's.
    const { target, recheck } = (await askMerge(editor.draft, layer, item)) ?? {};
    if (target && (await editor.save(drafts.merged(editor.draft, layer, item, target), recheck)))
      byId(`add-${layer}`).focus();
  },

  /**
   * Resolves to whether it was saved. If not, the bar at the foot of the page says why.
   * @param {Draft} draft
   * @param {boolean} recheck
   */
  async save(draft, recheck = false) {
    byId("unsaved").hidden = false;
    const fault = drafts.fault(draft);
    if (fault) {
      result.replaceChildren(notice("error", fault.message));
      location.hash = "labels";
      document.getElementById(`name-${fault.item.id}`)?.focus();
      return false;
    }
    lock(true);
    const done = await attempt(result, async () => {
      await api("PUT /schema", { body: { ...drafts.toChange(draft), recheck } });
      await reload();
      reset();
      return true;
    });
    lock(false);
    return Boolean(done);
  },
};

/** @param {boolean} locked */
function lock(locked) {
  byId("editor").inert =
    byId("templates").inert =
    byId("save", HTMLButtonElement).disabled =
    byId("discard", HTMLButtonElement).disabled =
      locked;
}

function renamesInWords() {
  /** @param {Layer} layer @param {Item} item */
  const words = (layer, item) => {
    const work = used(layer, item) ? `, with its ${count(used(layer, item), "annotation")}` : "";
    return `${item.sources[0]} will become ${item.name}${work}.`;
  };
  /** @param {Item} item */
  const renamed = (item) => item.name && item.sources.length && item.sources[0] !== item.name;
  return drafts.LAYERS.flatMap((layer) =>
    editor.draft[layer].filter(renamed).map((item) => words(layer, item)),
  ).join(" ");
}

function reset() {
  editor.draft = drafts.fromProject(state.project);
  saved = fingerprint();
  byId("templates", HTMLDetailsElement).open = !state.project.labels.entities.length;
  editor.redraw();
}

export function startEditor() {
  const toHeading = () =>
    document
      .querySelector("[data-step]:not([hidden])")
      ?.querySelector("h1")
      ?.focus({ preventScroll: true });
  byId("save").addEventListener(
    "click",
    async () => (await editor.save(editor.draft)) && toHeading(),
  );
  byId("discard").addEventListener("click", () => {
    reset();
    toHeading();
  });
  // An import or a model can bring labels with it.
  watch(() => {
    if (editor.draft.revision !== state.project.schema_revision && !unsaved.has("labels")) reset();
  });
}
