// Half-open ranges, written [start, end].

/** The first index at which `test` holds, in a list where it then goes on holding. */
export function firstIndex(list, test) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(list[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

export const overlap = (a, b) => a[0] < b[1] && b[0] < a[1];
export const contains = (outer, inner) => outer[0] <= inner[0] && inner[1] <= outer[1];
export const hull = (a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])];
export const size = (span) => span[1] - span[0];
export const middle = (span) => (span[0] + span[1]) / 2;
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** In order, joining any that overlap or lie within `slack` of each other. */
export function merge(spans, slack = 0) {
  const merged = [];
  for (const span of [...spans].sort((a, b) => a[0] - b[0])) {
    const touches = merged.length && span[0] <= merged.at(-1)[1] + slack;
    merged.push(touches ? hull(merged.pop(), span) : span);
  }
  return merged;
}
