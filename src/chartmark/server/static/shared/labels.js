// The schema with every default filled in, so that all pages show a label the same way.

/**
 * @typedef {Reply<"GET /project">} Project
 * @typedef {Project["labels"]} SchemaRecord
 * @typedef {ReturnType<typeof completeSchema>} Schema
 * @typedef {Schema["entities"][number]} EntityLabel
 */

export const PALETTE = [
  "#332288",
  "#117733",
  "#cc6677",
  "#0077bb",
  "#999933",
  "#aa4499",
  "#ee7733",
  "#44aa99",
  "#882255",
  "#66ccee",
  "#ddaa33",
  "#777777",
];

/**
 * From the `labels` of `GET /api/project`. A label with no key gets a free digit while any last.
 * @param {Partial<SchemaRecord>} record
 */
export function completeSchema(record) {
  const given = record.entities ?? [];
  const digits = [..."1234567890"].filter((digit) => !given.some((entity) => entity.key === digit));
  return {
    entities: given.map((entity, place) => ({
      description: "",
      head: false,
      colour: PALETTE[place % PALETTE.length],
      ...entity,
      key: entity.key ?? digits.shift() ?? null,
    })),
    relations: (record.relations ?? []).map((r) => ({ description: "", symmetric: false, ...r })),
    attributes: (record.attributes ?? []).map((a) => ({
      description: "",
      labels: [],
      values: [],
      ...a,
    })),
  };
}
