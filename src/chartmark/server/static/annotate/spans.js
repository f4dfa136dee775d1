// Half-open ranges, written [start, end].

/** @typedef {[start: number, end: number]} Span */

/**
 * The first index at which `test` holds, in a list where it then goes on holding.
 * @template T
 * @param {T[]} list
 * @param {(item: T) => boolean} test
 */
export function firstIndex(list, test) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(list[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** @param {Span} a @param {Span} b */
export const overlap = (a, b) => a[0] < b[1] && b[0] < a[1];
/** @param {Span} outer @param {Span} inner */
export const contains = (outer, inner) => outer[0] <= inner[0] && inner[1] <= outer[1];
/** @param {Span} a @param {Span} b @returns {Span} */
export const hull = (a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])];
/** @param {Span} span */
export const size = (span) => span[1] - span[0];
/** @param {Span} span */
export const middle = (span) => (span[0] + span[1]) / 2;
/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/**
 * In order, joining any that overlap or lie within `slack` of each other.
 * @param {Span[]} spans
 * @param {number} slack
 */
export function merge(spans, slack = 0) {
  /** @type {Span[]} */
  const merged = [];
  for (const span of [...spans].sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && span[0] <= last[1] + slack) merged[merged.length - 1] = hull(last, span);
    else merged.push(span);
  }
  return merged;
}
