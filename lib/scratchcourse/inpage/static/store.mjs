// Persists answers in localStorage. Each field has its own key, so writes from tabs seldom conflict.

// The book's own path is in every key, since several books may share an origin.
const KEY_PREFIX = `scratchcourse:${new URL("../../", import.meta.url).pathname}:`;

/** Pending writes that localStorage rejected, held in memory until the page unloads. */
const unsaved = new Map();

export const read = (key) => (unsaved.has(key) ? unsaved.get(key) : readStored(key));

/** Returns the value of `key` in localStorage, ignoring pending writes. */
export function readStored(key) {
  try {
    return JSON.parse(localStorage.getItem(KEY_PREFIX + key));
  } catch {
    return null;
  }
}

export function write(key, value) {
  unsaved.delete(key); // so that it moves to the end of the insertion order
  unsaved.set(key, value);
  // Flush in order and stop at the first failure, so an answer is archived before it is replaced.
  try {
    for (const [pendingKey, content] of unsaved) {
      localStorage.setItem(KEY_PREFIX + pendingKey, JSON.stringify(content));
      unsaved.delete(pendingKey);
    }
  } catch {
    // Storage is full or blocked. The editors call `isSaved` and show a warning.
  }
}

export const isSaved = (prefix = "") => ![...unsaved.keys()].some((key) => key.startsWith(prefix));

export function listKeys() {
  try {
    const bookKeys = Object.keys(localStorage).filter((key) => key.startsWith(KEY_PREFIX));
    return [
      ...new Set([...bookKeys.map((key) => key.slice(KEY_PREFIX.length)), ...unsaved.keys()]),
    ];
  } catch {
    return [...unsaved.keys()];
  }
}

/** Calls `listener` whenever another tab may have written. A suspended tab gets no storage event. */
export function watch(listener) {
  for (const event of ["storage", "pageshow", "focus"]) addEventListener(event, listener);
}

addEventListener("beforeunload", (event) => isSaved() || event.preventDefault());
