// Choosing files and sending them to the server.

import { api } from "../shared/api.js";
import { byId, flatten, h } from "../shared/dom.js";
import { attempt, notice } from "../shared/feedback.js";
import { must } from "../shared/must.js";

/** @import { Child } from "../shared/dom.js" */

/**
 * @typedef {{name: string, file: File}} Chosen Its name is a path inside whatever was chosen.
 * @typedef {(text: string, share?: number | null) => void} Progress
 */

const AT_ONCE = 4;

/** @param {string} buttonId @param {string} inputId @param {(files: Chosen[]) => unknown} use */
export function onChosen(buttonId, inputId, use) {
  const input = byId(inputId, HTMLInputElement);
  byId(buttonId).addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    const files = [...must(input.files)].map((file) => ({
      name: file.webkitRelativePath || file.name,
      file,
    }));
    input.value = ""; // So that the same file, once corrected, can be chosen again.
    if (files.length) use(files);
  });
}

/** @param {FileSystemEntry} entry @returns {Promise<Chosen[]>} */
async function filesUnder(entry) {
  // Only some browsers name the two classes of entry.
  if (entry.isFile) {
    const leaf = /** @type {FileSystemFileEntry} */ (entry);
    return [{ name: entry.fullPath.slice(1), file: await new Promise(leaf.file.bind(leaf)) }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  // A folder's entries come a hundred at a time.
  while (true) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise(reader.readEntries.bind(reader));
    if (!batch.length) return found.flat(2);
    found.push(await Promise.all(batch.map(filesUnder)));
  }
}

/** @param {DataTransfer} transfer */
export async function dropped(transfer) {
  const reading = [...transfer.items]
    .filter((item) => item.kind === "file")
    .map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry ? filesUnder(entry) : file ? [{ name: file.name, file }] : [];
    });
  return (await Promise.all(reading)).flat();
}

/** Files that are sent when first needed, and kept by the server until used or discarded. */
export class Upload {
  /** @type {string | null} */
  #id = null;

  /** @param {Chosen[]} files */
  constructor(files) {
    this.files = files;
    addEventListener("pagehide", () => this.discard());
  }

  /** @param {(sent: number) => void} report */
  async id(report = () => {}) {
    if (this.#id) return this.#id;
    const { id } = await api("POST /uploads");
    const waiting = this.files.toReversed();
    let sent = 0;
    const sender = async () => {
      for (let next = waiting.pop(); next; next = waiting.pop()) {
        await api("PUT /uploads/{id}", {
          path: { id },
          query: { name: next.name },
          body: next.file,
        });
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
      api("DELETE /uploads/{id}", { path: { id: this.#id }, keepalive: true }).catch(() => {});
    this.#id = null;
  }
}

/**
 * Send the file that is chosen in this input, if one is, and resolve to its upload's id.
 * @param {string} inputId
 */
export async function uploadFrom(inputId) {
  const [file] = must(byId(inputId, HTMLInputElement).files);
  return file ? new Upload([{ name: file.name, file }]).id() : null;
}

/**
 * Lock `form` while `action` runs, with its progress and then what it returns shown in `place`.
 * @param {HTMLFieldSetElement} form
 * @param {HTMLElement} place
 * @param {(report: Progress) => Promise<Child>} action
 */
export async function working(form, place, action) {
  const [bar, words, focused] = [
    h("progress", { "aria-label": "Progress" }),
    h("span"),
    document.activeElement,
  ];
  /** @type {Progress} */
  const report = (text, share = null) => {
    words.textContent = text;
    if (share === null) bar.removeAttribute("value");
    else bar.value = share;
  };
  form.disabled = true;
  place.replaceChildren(notice("good row", bar, words));
  await attempt(place, async () => place.replaceChildren(...flatten(await action(report))));
  form.disabled = false;
  place.tabIndex = -1;
  (focused instanceof HTMLElement && focused.checkVisibility() ? focused : place).focus();
  place.scrollIntoView({ block: "nearest" });
}
