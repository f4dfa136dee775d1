// What the schema allows.

import { completeSchema } from "../shared/labels.js";

export class Rules {
  #labels;
  #types = new Map();
  #symmetric;

  /** With `only`, a schema of fewer labels, those keep the keys and colours of the project. */
  constructor(project, only) {
    const whole = completeSchema(project.labels);
    const asked = ({ name }) => only.entities?.some((label) => label.name === name);
    Object.assign(
      this,
      whole,
      only && { ...completeSchema(only), entities: whole.entities.filter(asked) },
    );
    this.revision = project.schema_revision;
    this.#labels = new Map(this.entities.map((label) => [label.name, label]));
    this.#symmetric = new Set(this.relations.filter((r) => r.symmetric).map((r) => r.name));
    for (const { name, arguments: pairs, symmetric } of this.relations) {
      for (const pair of symmetric
        ? pairs.flatMap(([a, b]) => [
            [a, b],
            [b, a],
          ])
        : pairs) {
        const key = pair.join("\n");
        this.#types.set(key, new Set(this.#types.get(key)).add(name));
      }
    }
  }

  label = (name) => this.#labels.get(name);
  colour = (name) => this.label(name)?.colour ?? "#777777";
  labelWithKey = (key) => this.entities.find((label) => label.key === key);
  isSymmetric = (type) => this.#symmetric.has(type);
  #between = (head, tail) => [...(this.#types.get(`${head.label}\n${tail.label}`) ?? [])];

  canLink(a, b) {
    return a.id !== b.id && this.#between(a, b).length + this.#between(b, a).length > 0;
  }

  /** Every link that two entities may have, those from `a` to `b` first. */
  linkChoices(a, b) {
    const choices = (head, tail) =>
      this.#between(head, tail).map((label) => ({ label, head: head.id, tail: tail.id }));
    return [...choices(a, b), ...choices(b, a).filter(({ label }) => !this.isSymmetric(label))];
  }

  /** Whether a link and a choice say the same. */
  same(a, b) {
    const flipped = this.isSymmetric(a.label) && a.head === b.tail && a.tail === b.head;
    return a.label === b.label && (flipped || (a.head === b.head && a.tail === b.tail));
  }

  /** Every attribute and value that an entity with this label may have. */
  attributeChoices(label) {
    return this.attributes
      .filter(({ labels }) => !labels.length || labels.includes(label))
      .flatMap(({ name, values }) =>
        (values.length ? values : ["true"]).map((value) => ({ name, value })),
      );
  }
}
