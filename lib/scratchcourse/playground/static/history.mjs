// Keeps one playground state for each entry of the tab's history.
//
// Browsers limit how often a page may change its URL, and only Python can write a link. So every
// edit goes at once to sessionStorage, under the entry's id, and the URL follows.

const URL_INTERVAL_MS = 200;

/** Any fragment without "=" names a heading. */
const getLink = () => (location.hash.includes("=") ? location.hash : "");
const getKey = () => `scratchcourse:playground:${history.state?.playgroundId}`;

export class StateHistory {
  #defaultLink;
  #link = null;
  #timer = null;

  constructor(defaultLink) {
    this.#defaultLink = defaultLink;
  }

  /** Whether the current entry has had no playground state yet. */
  get isNewEntry() {
    return !history.state?.playgroundId;
  }

  /** Returns the request that restores the current entry, or null for a new entry with no link. */
  enter() {
    this.#link = null;
    if (this.isNewEntry) {
      history.replaceState({ playgroundId: `${Date.now()}-${Math.random()}` }, "");
      return getLink() ? { link: getLink() } : null;
    }
    try {
      return JSON.parse(sessionStorage.getItem(getKey())) ?? { link: getLink() };
    } catch {
      return { link: getLink() };
    }
  }

  /** Saves `request` for the current entry. */
  save(request) {
    try {
      sessionStorage.setItem(getKey(), JSON.stringify(request));
    } catch {
      // Storage is full or blocked, so only the URL holds the state. Remove the stale entry.
      try {
        sessionStorage.removeItem(getKey());
      } catch {}
    }
  }

  /** Puts `link` in the URL, at once unless the URL changed within URL_INTERVAL_MS. */
  setLink(link) {
    this.#link = link;
    if (this.#timer === null) this.flush();
  }

  flush() {
    clearTimeout(this.#timer);
    this.#timer = null;
    if (this.#link === null || `#${this.#link}` === (getLink() || `#${this.#defaultLink}`)) return;
    history.replaceState(history.state, "", `#${this.#link}`);
    this.#timer = setTimeout(() => this.flush(), URL_INTERVAL_MS);
  }
}
