// Choosing files and sending them to the server.

import { api } from "../shared/api.js";
import { byId, h } from "../shared/dom.js";
import { attempt, notice } from "../shared/feedback.js";

const AT_ONCE = 4;

/** Files are `{name, file}`, where the name is a path inside whatever was chosen. */
export function onChosen(buttonId, inputId, use) {
  const input = byId(inputId);
  byId(buttonId).addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    const files = [...input.files].map((file) => ({
      name: file.webkitRelativePath || file.name,
      file,
    }));
    input.value = ""; // So that the same file, once corrected, can be chosen again.
    if (files.length) use(files);
  });
}

async function filesUnder(entry) {
  if (entry.isFile)
    return [{ name: entry.fullPath.slice(1), file: await new Promise(entry.file.bind(entry)) }];
  const reader = entry.createReader();
  const found = [];
  // A folder's entries come a hundred at a time.
  for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length; ) {
    found.push(await Promise.all(batch.map(filesUnder)));
  }
  return found.flat(2);
}

export async function dropped(transfer) {
  const reading = [...transfer.items]
    .filter((item) => item.kind === "file")
    .map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry ? filesUnder(entry) : [{ name: file.name, file }];
    });
  return (await Promise.all(reading)).flat();
}

/** Files that are sent when first needed, and kept by the server until used or discarded. */
export class Upload {
  #id = null;

  constructor(files) {
    this.files = files;
    addEventListener("pagehide", () => this.discard());
  }

  async id(report = () => {}) {
    if (this.#id) return this.#id;
    const { id } = await api("POST", "/uploads");
    const waiting = this.files.toReversed();
    let sent = 0;
    const sender = async () => {
      for (let next; (next = waiting.pop()); ) {
        await api("PUT", `/uploads/${id}?${new URLSearchParams({ name: next.name })}`, next.file);
        report(++sent);
      }
    };
    this.#id = id;
    try {
      await Promise.all(Array.from({ length: AT_ONCE }, sender));
    } catch (error) {
      waiting.length = 0;
      this.discard();
      throw error;
    }
    return id;
  }

  discard() {
    // If this fails, the server removes the files when it stops.
    if (this.#id)
      api("DELETE", `/uploads/${this.#id}`, undefined, { keepalive: true }).catch(() => {});
    this.#id = null;
  }
}

/** Lock `form` while `action` runs, with its progress and then what it returns shown in `place`. */
export async function working(form, place, action) {
  const [bar, words, focused] = [
    h("progress", { "aria-label": "Progress" }),
    h("span"),
    document.activeElement,
  ];
  const report = (text, share = null) => {
    words.textContent = text;
    if (share === null) bar.removeAttribute("value");
    else bar.value = share;
  };
  form.disabled = true;
  place.replaceChildren(notice("good row", bar, words));
  await attempt(place, async () =>
    place.replaceChildren(...(await action(report)).filter(Boolean)),
  );
  form.disabled = false;
  place.tabIndex = -1;
  (focused.checkVisibility() ? focused : place).focus();
  place.scrollIntoView({ block: "nearest" });
}
