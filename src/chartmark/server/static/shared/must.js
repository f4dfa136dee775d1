// Stating that a value is there, where the code's logic says so and its type cannot.

/**
 * @template T
 * @param {T | null | undefined} value
 */
export function must(value) {
  if (value == null) throw new TypeError("A value that the page needs is missing.");
  return value;
}
