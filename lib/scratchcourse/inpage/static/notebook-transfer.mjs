// The buttons that download a page's answers as a notebook, and load them from one.
import { isAnswered } from "./answer-boxes.mjs";
import { fillNotebook } from "./notebook-export.mjs";
import { LoadError, extractAnswers, readNotebook } from "./notebook-import.mjs";
import { createElement } from "./plot.mjs";
import { downloadFile } from "./view.mjs";

const TEMPLATE = `
<div class="answer-buttons">
  <button type="button" name="download">Download notebook with my answers</button>
  <button type="button" name="load">Load answers from a notebook</button>
  <input type="file" hidden>
</div>
<p class="answer-warning" role="alert"></p>
<div class="answer-result" role="status"></div>`;
const MAX_SKIPPED_SHOWN = 10;
const MAX_EXCERPT_LENGTH = 80;

const createList = (items) =>
  createElement("ul", {}, ...items.map((item) => createElement("li", {}, item)));

/** Names a box in a message, without the title's delimiters of code and mathematics. */
export function getAnswerLabel({ exercise, role }) {
  const title = exercise.title.replace(/[`$]/g, "");
  return role === "written" && exercise.hasCode ? `${title} (written part)` : title;
}

export class NotebookTransfer {
  /**
   * `page` has `answers`, `setName`, `fileName` and these functions:
   * - `getBlank()` resolves to the notebook without answers.
   * - `addIdentity(notebook)` makes that notebook the student's.
   * - `checkIdentity(notebook)` throws LoadError if a file is for another student or page.
   * - `onLoad(notebook)` is called when a file is accepted.
   */
  constructor(page) {
    this.page = page;
    this.root = Object.assign(document.createElement("div"), { innerHTML: TEMPLATE });
    this.warning = this.root.querySelector(".answer-warning");
    this.result = this.root.querySelector(".answer-result");
    const input = this.root.querySelector("input");
    this.root.querySelector("[name=download]").onclick = () => this.#run(() => this.#download());
    this.root.querySelector("[name=load]").onclick = () => input.click();
    input.onchange = async () => {
      const [file] = input.files;
      if (file) await this.#run(() => this.#load(file), `“${file.name}” was not loaded. `);
      input.value = ""; // so that choosing the same file again is a change
    };
  }

  async #run(action, errorPrefix = "") {
    this.warning.textContent = "";
    try {
      await action();
    } catch (error) {
      this.warning.textContent = errorPrefix + error.message;
      if (!(error instanceof LoadError)) throw error;
    }
  }

  async #download() {
    const { answers, setName, fileName } = this.page;
    const notebook = fillNotebook(await this.page.getBlank(), answers, setName);
    this.page.addIdentity(notebook);
    downloadFile(fileName, JSON.stringify(notebook, null, 1), "application/x-ipynb+json");
  }

  /** Fills the unanswered boxes at once. The student decides about those that differ. */
  async #load(file) {
    this.result.replaceChildren();
    const notebook = await readNotebook(file);
    this.page.checkIdentity(notebook);
    const { answers } = this.page;
    const { parts, skipped } = extractAnswers(notebook, await this.page.getBlank(), answers);
    this.page.onLoad(notebook);
    const [loaded, conflicts, joined] = [[], [], []];
    for (const [answer, texts] of parts) {
      // Of several choices the last one counts, as in the grader.
      const text = answer.parseCell ? texts.at(-1) : texts.join("\n\n");
      if (!isAnswered({ text, starter: answer.starter })) continue;
      if (texts.length > 1 && answer.exercise.hasCode && answer.role === "answer")
        joined.push(answer);
      if (!isAnswered(answer)) answer.replaceText(text);
      const isSame = answer.text.trimEnd() === text.trimEnd();
      (isSame ? loaded : conflicts).push({ answer, text });
    }
    const count = loaded.length + conflicts.length;
    const summary = count
      ? `Loaded ${loaded.length} of the ${count} ${count > 1 ? "answers" : "answer"} in “${file.name}”.`
      : `“${file.name}” has no answers, so nothing in this page has changed.`;
    this.result.append(createElement("p", {}, summary));
    if (conflicts.length) this.result.append(createConflictPrompt(conflicts));
    if (joined.length) {
      const note = "Several code cells were joined into each of these answers. Check them again:";
      this.result.append(createElement("p", {}, note), createList(joined.map(getAnswerLabel)));
    }
    if (skipped.length) this.result.append(...describeSkipped(skipped));
  }
}

function createConflictPrompt(conflicts) {
  const labels = conflicts.map(({ answer, text }) => {
    if (!answer.readLetters) return getAnswerLabel(answer);
    const [inPage, inFile] = [answer.text, text].map((code) => answer.readLetters(code));
    return `${getAnswerLabel(answer)} (${inPage} in this page, ${inFile} in the file)`;
  });
  const question = createElement("p", {}, "These answers differ between the file and this page:");
  const buttons = createElement("div", { class: "answer-buttons" });
  const actions = [
    ["Use the file's", "The file's", ({ answer, text }) => answer.replaceText(text)],
    ["Keep this page's", "This page's", ({ answer, text }) => answer.archive?.(text)],
  ];
  for (const [label, owner, apply] of actions) {
    const button = createElement("button", { type: "button" }, `${label} answers`);
    button.onclick = () => {
      for (const conflict of conflicts) {
        apply(conflict);
        conflict.answer.render();
      }
      question.textContent =
        `${owner} answers are used for these. ` +
        "The other code or text is under “Earlier versions”, below each answer.";
      Object.assign(question, { tabIndex: -1 }).focus();
      buttons.remove();
    };
    buttons.append(button);
  }
  return createElement("div", {}, question, createList(labels), buttons);
}

function describeSkipped(texts) {
  const excerpts = texts.slice(0, MAX_SKIPPED_SHOWN).map((text) => {
    const line = text.replace(/\s+/g, " ");
    return line.length > MAX_EXCERPT_LENGTH ? `${line.slice(0, MAX_EXCERPT_LENGTH)}…` : line;
  });
  if (texts.length > excerpts.length) excerpts.push(`${texts.length - excerpts.length} more`);
  const note =
    "This page has no box for these parts of the file, so its download will not have them. " +
    "If you need them, keep working in that file:";
  return [createElement("p", {}, note), createList(excerpts)];
}
