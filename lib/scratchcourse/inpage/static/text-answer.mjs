// A text field whose content is saved on every input event, with its earlier versions.
import * as store from "./store.mjs";

const TEMPLATE = `
<p class="answer-warning" role="alert"></p>
<details class="answer-earlier"><summary>Earlier versions</summary><div></div></details>`;

export const NOT_SAVED =
  "This browser's storage is full or blocked, so your latest work is not saved. " +
  "Use “Download notebook with my answers”, at the top, before you leave.";
const STARTER_CHANGED =
  "The starting code has changed since you wrote this. Reset shows the new code, " +
  "and keeps yours under “Earlier versions”.";

/** Skips an unchanged `text`, which a screen reader would read out again. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export class TextAnswer {
  /** The text in the browser's storage, as this tab last read or wrote it. */
  #lastStored;

  /**
   * `field` is a textarea or a CodeEditor. `key` stores `{code, starter}`, and `historyKey` stores
   * the earlier versions. `notSavedWarning` is shown while the text cannot be stored.
   */
  constructor({ field, key, historyKey, starter = "", notSavedWarning = NOT_SAVED }) {
    Object.assign(this, { field, key, historyKey, starter, notSavedWarning });
    this.root = Object.assign(document.createElement("div"), { innerHTML: TEMPLATE });
    this.root.prepend(field);
    field.addEventListener("input", () => this.#save());
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  /** Loads the stored text, which another tab may have changed. */
  load() {
    if (!store.isSaved(this.key)) this.#archiveConflict();
    this.#lastStored = this.#readStored();
    const text = store.read(this.key)?.code;
    // If storage has been cleared, the editor keeps its text.
    if (text === undefined) this.field.value ||= this.starter;
    else if (text !== this.field.value) this.field.value = text;
    this.render();
  }

  /** Replaces the text, and keeps the current one as an earlier version. */
  replaceText(text) {
    this.archive(this.field.value);
    this.field.value = text;
    this.#save(this.starter);
  }

  render() {
    const isOutdated = (store.read(this.key)?.starter ?? this.starter) !== this.starter;
    const warning = isOutdated ? STARTER_CHANGED : "";
    setText(this.find(".answer-warning"), store.isSaved(this.key) ? warning : this.notSavedWarning);
    this.root.toggleAttribute("data-edited", this.field.value !== this.starter);
    this.#renderHistory();
  }

  #save(starter = store.read(this.key)?.starter ?? this.starter) {
    this.#archiveConflict();
    store.write(this.key, { code: this.field.value, starter });
    this.#lastStored = this.#readStored();
    this.render();
  }

  #readStored() {
    return store.readStored(this.key)?.code;
  }

  /** Archives what another tab has stored, before this one overwrites it. */
  #archiveConflict() {
    if (this.#readStored() !== this.#lastStored) this.archive(this.#readStored());
  }

  /** Adds `text` to the earlier versions. */
  archive(text) {
    const versions = store.read(this.historyKey) ?? [];
    if (text?.trim() && text !== this.starter && !versions.includes(text)) {
      store.write(this.historyKey, [text, ...versions]);
    }
  }

  #renderHistory() {
    const [versions, list] = [
      store.read(this.historyKey) ?? [],
      this.find(".answer-earlier > div"),
    ];
    list.parentElement.hidden = !versions.length;
    if (list.children.length === 2 * versions.length) return;
    list.innerHTML = '<pre></pre><button type="button">Restore</button>'.repeat(versions.length);
    versions.forEach((text, i) => {
      list.children[2 * i].textContent = text;
      list.children[2 * i + 1].addEventListener("click", () => {
        this.replaceText(text);
        this.field.focus();
      });
    });
  }
}

/** The prose that a person marks from a rubric. */
export class WrittenAnswer extends TextAnswer {
  constructor({ id, title }, { setName }) {
    const key = `${setName}:${id}:written`;
    super({ field: document.createElement("textarea"), key, historyKey: `${key}-earlier` });
    this.field.ariaLabel = `Your written answer to ${title}`;
    this.root.className = "answer-written";
    this.field.insertAdjacentHTML(
      "beforebegin",
      `<p class="answer-note">Your written answer is saved and goes into the downloaded notebook.
       The page does not check it: compare it with the solution.</p>`,
    );
  }

  render() {
    super.render();
    this.field.rows = Math.min(Math.max(this.field.value.split("\n").length + 1, 4), 30);
  }
}
