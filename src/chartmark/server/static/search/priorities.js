// Ticking the labels that the queue should favour.

import { api } from "../shared/api.js";
import { shortage, swatch } from "../shared/counts.js";
import { byId, h } from "../shared/dom.js";
import { attempt } from "../shared/feedback.js";
import { completeSchema } from "../shared/labels.js";
import { number } from "../shared/words.js";

const result = byId("priority-result");
/** @type {Promise<unknown>} */
let saving = Promise.resolve();

/** @param {HTMLInputElement} box @param {boolean} wanted */
async function save(box, wanted) {
  try {
    // Read first, to keep what another tab has ticked.
    const others = (await api("GET /project")).priorities.filter((name) => name !== box.value);
    await api("PATCH /project", { body: { priorities: wanted ? [...others, box.value] : others } });
    result.replaceChildren();
  } catch (error) {
    box.checked = !wanted;
    throw error;
  }
}

/** @param {Event} event */
function onchange(event) {
  const box = /** @type {HTMLInputElement} */ (event.target);
  const wanted = box.checked;
  saving = saving.then(() => attempt(result, () => save(box, wanted)));
}

/**
 * @param {string} title
 * @param {{name: string, colour?: string}[]} labels
 * @param {Record<string, number>} counts
 * @param {string[]} priorities
 */
function group(title, labels, counts, priorities) {
  /** @param {(typeof labels)[number]} label */
  const confirmed = (label) => counts[label.name] ?? 0;
  /** @param {(typeof labels)[number]} label */
  const row = (label) =>
    h(
      "label",
      { class: "priority" },
      h("input", {
        type: "checkbox",
        value: label.name,
        checked: priorities.includes(label.name),
        onchange,
      }),
      h("span", { class: "name" }, label.colour && swatch(label.colour), label.name),
      shortage(confirmed(label)),
      h("span", { class: "figure" }, number(confirmed(label))),
    );
  const rarestFirst = labels.toSorted((a, b) => confirmed(a) - confirmed(b));
  return labels.length
    ? h("fieldset", {}, h("legend", {}, `${title}, rarest first`), rarestFirst.map(row))
    : "";
}

export function startPriorities() {
  attempt(result, async () => {
    const [project, status] = await Promise.all([api("GET /project"), api("GET /status")]);
    const { entities, relations } = completeSchema(project.labels);
    byId("priorities").replaceChildren(
      group("Entities", entities, status.taught.entities, project.priorities) ||
        h(
          "p",
          {},
          "There are no labels yet. ",
          h("a", { href: "/setup#labels" }, "Choose some"),
          ".",
        ),
      group("Relations", relations, status.taught.relations, project.priorities),
    );
  });
}
