// Cells that run in one namespace, with their figures: a page's live cells, or one listing.
import { describeInterruption } from "./code-box.mjs";
import { LiveCell } from "./live-cell.mjs";
import { LiveFigure } from "./live-figure.mjs";
import * as store from "./store.mjs";

/** A frame that takes longer shows its progress, and enables Stop. */
const SLOW_FRAME_MS = 300;
const NO_FIGURE =
  "It ran, but it drew no figure. The last line of the cell must be the name of the explorer.";

export class LiveProgram {
  #isRunning = false;
  #slowFrameCount = 0;
  /** The cells that show the error of a frame, which the next frame clears. */
  #frameErrorCells = [];

  constructor(descriptions, python) {
    this.python = python;
    this.figures = descriptions.map(({ element }) => new LiveFigure(element));
    this.cells = descriptions.map((description, index, { length }) => {
      return new LiveCell(description, {
        title: length > 1 ? `Cell ${index + 1} of ${length}` : "The code of this figure",
        python,
        run: () => this.#run(index),
        onChange: () => this.#describeFigures(),
        onReplace: () => this.#restoreIfUnedited(),
      });
    });
    const loadCells = () => this.cells.forEach((cell) => cell.load());
    loadCells();
    store.watch(loadCells);
  }

  #getCode() {
    return this.cells.map((cell) => cell.field.value);
  }

  #describeFigures() {
    const bookCode = this.cells.map((cell) => cell.starter);
    for (const figure of this.figures) figure.describeSource(this.#getCode(), bookCode);
  }

  #clearResults() {
    this.#frameErrorCells = [];
    for (const cell of this.cells) {
      cell.clearOutput();
      cell.showResult("");
    }
  }

  #restoreIfUnedited() {
    if (this.cells.some((cell) => cell.field.value !== cell.starter)) return;
    this.#clearResults();
    for (const { element } of this.cells) delete element.dataset.hasRun;
    for (const figure of this.figures) figure.restore();
    this.#describeFigures();
  }

  #updateStopButtons() {
    for (const cell of this.cells) cell.setRunning(this.#isRunning || this.#slowFrameCount > 0);
  }

  /** Runs every cell. The cell `origin`, whose button was pressed, shows the progress. */
  async #run(origin) {
    if (this.#isRunning) return;
    this.#isRunning = true;
    this.#updateStopButtons();
    this.#clearResults();
    for (const { element } of this.cells) element.dataset.hasRun = "";
    const code = this.#getCode();
    let response = await this.cells[origin].send({ cells: code }, (output) => {
      const [index, channel, text] = JSON.parse(output);
      this.cells[index].print(channel, text);
    });
    if (response.status === "ran") response = await this.#drawFigures(response.figures, code);
    if (response.status === "ran") this.#showSuccess(origin, code);
    else this.#showFailure(response, origin, code);
    if (this.#frameErrorCells.length) this.#frameErrorCells.push(this.cells[origin]);
    this.#isRunning = false;
    this.#updateStopButtons();
    for (const cell of this.cells) cell.render();
  }

  /** Resolves to the response of the first frame that fails, if one does. */
  async #drawFigures(figures, code) {
    let failure = null;
    for (const [index, figure] of this.figures.entries()) {
      if (figures[index] && !failure?.isInterrupted) {
        await figure.draw(figures[index], code, async (indices) => {
          const response = await this.#requestFrame(index, indices, code);
          if (!response.regions) failure ??= response;
          return response.regions;
        });
      } else if (!figures[index]) {
        figure.restore();
        if (figure.isInBook) failure ??= { status: "failed", message: NO_FIGURE, cell: index };
      }
    }
    return failure ?? { status: "ran" };
  }

  async #requestFrame(index, indices, code) {
    const [cell, figure] = [this.cells[index], this.figures[index]];
    // Reset or another Run may replace the figure while its frame is pending.
    const isCurrent = () => figure.code === code || this.#isRunning;
    let [output, isSlow] = ["", false];
    const timer = setTimeout(() => {
      isSlow = true;
      this.#slowFrameCount++;
      this.#updateStopButtons();
      if (cell.element.matches("details")) cell.element.open = true; // Stop is inside it
      const progress = this.python.isReady ? "Running…" : "Starting Python…";
      if (isCurrent()) figure.showProblem(`${progress} To cancel, press Stop under the code.`);
    }, SLOW_FRAME_MS);
    const onOutput = (chunk) => (output += JSON.parse(chunk).at(-1));
    const response = await this.python
      .request({ cells: code, cell: index, indices }, { onOutput })
      .catch(describeInterruption);
    clearTimeout(timer);
    if (isSlow) this.#slowFrameCount--;
    this.#updateStopButtons();
    if (response.isInterrupted) figure.suspend();
    if (!isCurrent()) return response;
    figure.keepPosition(() => {
      cell.setFrameOutput(output);
      if (!this.#isRunning) this.#frameErrorCells.splice(0).forEach((c) => c.showResult(""));
      if (response.regions) return figure.showProblem("");
      const cause = response.isInterrupted ? response.message : this.#summarise(response);
      figure.showProblem(`The figure is not drawn for this slider position. ${cause}`);
      this.#showFailure(response, index, code);
      this.#frameErrorCells = [cell, this.cells[response.cell ?? index]];
    });
    return response;
  }

  #summarise({ summary, message, cell, line }) {
    if (!line) return summary ?? message;
    return `${this.cells.length > 1 ? `Cell ${cell + 1}, line` : "Line"} ${line}: ${summary}`;
  }

  #showSuccess(origin, code) {
    const cell = this.cells[origin];
    cell.showResult("It ran without an error.", "ran", { code: code[origin] });
    const figure = [...this.figures.slice(origin), ...this.figures].find(({ element }) => element);
    if (!figure) return;
    const button = Object.assign(document.createElement("button"), {
      type: "button",
      textContent: "Go to the figure",
      onclick() {
        figure.element.scrollIntoView({ block: "center" });
        figure.element.querySelector("input")?.focus({ preventScroll: true });
      },
    });
    cell.find(".answer-result").append(" ", button);
  }

  /** Shows the traceback in the failing cell, and a summary in the cell `origin` if it is another. */
  #showFailure(response, origin, code) {
    const index = response.cell ?? origin;
    const input = (i) => (response.isInterrupted ? null : { code: code[i] });
    this.cells[origin].showResult(this.#summarise(response), response.status, input(origin));
    this.cells[index].showResult(response.message, response.status, input(index), response.line);
  }
}
