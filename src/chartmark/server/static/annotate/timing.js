// When things reach the screen, and how long the person has been at work.

const IDLE_MS = 30_000;

/** @param {() => unknown} then */
export function afterPaint(then) {
  requestAnimationFrame(() => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => {
      channel.port1.close();
      then();
    };
    channel.port2.postMessage(null);
  });
}

/**
 * The workbench benchmark reads these: `edit` runs from a key or click to the painted edit, `next`
 * from ending a task to the next one painted, and `open` is any other opening.
 * @param {string} name
 * @param {number} start
 */
export function measure(name, start) {
  performance.measure(`chartmark:${name}`, { start });
}

let lastActive = performance.now();
let activeMs = 0;

function tick() {
  const now = performance.now();
  if (now - lastActive <= IDLE_MS) activeMs += now - lastActive;
  lastActive = document.hidden ? -Infinity : now;
}

for (const type of ["keydown", "pointerdown", "pointermove", "wheel", "visibilitychange"]) {
  document.addEventListener(type, tick, { capture: true, passive: true });
}

/** The active seconds since the last call. */
export function takeSeconds() {
  const seconds = activeMs / 1000;
  activeMs = 0;
  return seconds;
}
