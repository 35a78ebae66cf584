// The figure under a live cell: the book's precomputed explorer, or one that the reader's code draws.
import { setText } from "./text-answer.mjs";

const FIGURE = ".explorer, .explorer-static";

const listSliders = (root) => [...(root?.querySelectorAll(".explorer-control input") ?? [])];
const listValueLabels = (slider) => JSON.parse(slider.dataset.labels);

/** Returns an index for each slider of `next`: the value that the reader chose in `previous`, if any. */
function matchIndices(previous, next) {
  return listSliders(next).map((slider) => {
    const match = listSliders(previous).find((other) => other.ariaLabel === slider.ariaLabel);
    // A slider that is at its initial value follows an edit of that value.
    const isMoved = match && match.value !== match.defaultValue;
    const index = isMoved ? listValueLabels(slider).indexOf(listValueLabels(match)[match.value]) : -1;
    return index < 0 ? Number(slider.defaultValue) : index;
  });
}

export class LiveFigure {
  /** The code of every cell when the figure was drawn, or null while it is the book's. */
  code = null;
  #original;
  #note = Object.assign(document.createElement("p"), { className: "live-note", role: "status" });
  #problem = "";
  #description = "";
  #isSuspended = false;

  /** `cellElement` is a live cell, which contains its figure, or a listing, which follows it. */
  constructor(cellElement) {
    this.element = this.#original = cellElement.closest(".live-cell, .output").querySelector(FIGURE);
    if (this.element) this.element.after(this.#note);
    else cellElement.append(this.#note);
  }

  get isInBook() {
    return Boolean(this.#original);
  }

  /** Shows the explorer `html`, which `code` drew. `getFrame(indices)` resolves to regions or null. */
  async draw(html, code, getFrame) {
    const element = document.createRange().createContextualFragment(html).firstElementChild;
    this.#isSuspended = false;
    this.showProblem("");
    if (element.matches(".explorer")) {
      for (const type of ["input", "click"]) {
        element.addEventListener(type, () => (this.#isSuspended = false), { capture: true });
      }
      const getRegions = async (indices) =>
        (!this.#isSuspended && (await getFrame(indices))) || Promise.reject();
      const handle = window.connectExplorer(element, getRegions, () => this.#pause());
      await handle.setIndices(matchIndices(this.element, element));
    }
    this.#replace(element, code);
  }

  /** Shows the book's figure, which needs no Python, or none if the book has none here. */
  restore() {
    this.showProblem("");
    if (this.element === this.#original) return;
    const indices = matchIndices(this.element, this.#original);
    this.#replace(this.#original, null);
    listSliders(this.#original).forEach((slider, i) => {
      slider.value = indices[i];
      slider.dispatchEvent(new Event("input"));
    });
  }

  /** Drops the slider moves that were made while a frame was pending, which may be as slow. */
  suspend() {
    this.#isSuspended = true;
  }

  /** Says why the picture does not match the sliders. An empty `text` says that it does. */
  showProblem(text) {
    this.#problem = text;
    this.#renderNote();
  }

  /** Says which code drew the figure, given the code in the editors and the book's. */
  describeSource(currentCode, bookCode) {
    const isSource = (code) => code.every((text, i) => text === (this.code ?? bookCode)[i]);
    const source = isSource(bookCode) ? "the book's code" : "your code before the last edit";
    this.#note.toggleAttribute("data-stale", !isSource(currentCode));
    if (!isSource(currentCode)) {
      this.#description = `This figure is from ${source}. Press Run to draw it from your edits.`;
    } else this.#description = isSource(bookCode) ? "" : "This figure is from your code.";
    this.#renderNote();
  }

  /** Calls `update`, and scrolls so that the figure does not move, as it must not during a drag. */
  keepPosition(update) {
    const getTop = () => this.element?.getBoundingClientRect().top ?? 0;
    const top = getTop();
    update();
    if (this.element?.matches(":hover, :focus-within")) {
      scrollBy({ top: getTop() - top, behavior: "instant" });
    }
  }

  #renderNote() {
    setText(this.#note, this.element ? this.#problem || this.#description : "");
    this.#note.toggleAttribute("data-problem", Boolean(this.#problem));
  }

  #pause() {
    this.element?.querySelectorAll("[aria-pressed=true]").forEach((button) => button.click());
  }

  #replace(element, code) {
    this.#pause();
    this.element?.remove();
    if (element) this.#note.before(element);
    Object.assign(this, { element, code });
  }
}
