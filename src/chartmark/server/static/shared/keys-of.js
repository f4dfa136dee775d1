// Going through a table whose keys are fixed, without losing their type.

/**
 * @template {object} T
 * @param {T} table
 */
export const keysOf = (table) => /** @type {(keyof T & string)[]} */ (Object.keys(table));
