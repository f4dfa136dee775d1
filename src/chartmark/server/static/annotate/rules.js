// What the schema allows.

import { completeSchema } from "../shared/labels.js";

/** @import { Project, SchemaRecord } from "../shared/labels.js" */
/** @import { Entity, LinkChoice } from "./markup.js" */

export class Rules {
  #labels;
  /** @type {Map<string, Set<string>>} */
  #types = new Map();
  #symmetric;

  /**
   * With `only`, a schema of fewer labels, those keep the keys and colours of the project.
   * @param {Project} project
   * @param {SchemaRecord | null} [only]
   */
  constructor(project, only) {
    const whole = completeSchema(project.labels);
    const { relations, attributes } = only ? completeSchema(only) : whole;
    this.entities = whole.entities.filter(
      ({ name }) => !only || only.entities?.some((label) => label.name === name),
    );
    this.relations = relations;
    this.attributes = attributes;
    this.revision = project.schema_revision;
    this.#labels = new Map(this.entities.map((label) => [label.name, label]));
    this.#symmetric = new Set(this.relations.filter((r) => r.symmetric).map((r) => r.name));
    for (const { name, arguments: pairs, symmetric } of this.relations) {
      for (const pair of symmetric ? pairs.flatMap((pair) => [pair, pair.toReversed()]) : pairs) {
        const key = pair.join("\n");
        this.#types.set(key, new Set(this.#types.get(key)).add(name));
      }
    }
  }

  /** @param {string} name */
  label = (name) => this.#labels.get(name);
  /** @param {string} name */
  colour = (name) => this.label(name)?.colour ?? "#777777";
  /** @param {string} key */
  labelWithKey = (key) => this.entities.find((label) => label.key === key);
  /** @param {string} type */
  isSymmetric = (type) => this.#symmetric.has(type);
  /** @param {Entity} head @param {Entity} tail */
  #between = (head, tail) => [...(this.#types.get(`${head.label}\n${tail.label}`) ?? [])];

  /** @param {Entity} a @param {Entity} b */
  canLink(a, b) {
    return a.id !== b.id && this.#between(a, b).length + this.#between(b, a).length > 0;
  }

  /**
   * Every link that two entities may have, those from `a` to `b` first.
   * @param {Entity} a
   * @param {Entity} b
   */
  linkChoices(a, b) {
    /** @param {Entity} head @param {Entity} tail */
    const choices = (head, tail) =>
      this.#between(head, tail).map((label) => ({ label, head: head.id, tail: tail.id }));
    return [...choices(a, b), ...choices(b, a).filter(({ label }) => !this.isSymmetric(label))];
  }

  /**
   * Whether a link and a choice say the same.
   * @param {LinkChoice} a
   * @param {LinkChoice} b
   */
  same(a, b) {
    const flipped = this.isSymmetric(a.label) && a.head === b.tail && a.tail === b.head;
    return a.label === b.label && (flipped || (a.head === b.head && a.tail === b.tail));
  }

  /**
   * Every attribute and value that an entity with this label may have.
   * @param {string} label
   */
  attributeChoices(label) {
    return this.attributes
      .filter(({ labels }) => !labels.length || labels.includes(label))
      .flatMap(({ name, values }) =>
        (values.length ? values : ["true"]).map((value) => ({ name, value })),
      );
  }
}
