// The playground's view, shared by the page and the notebook. It sends edits to session.py, which
// computes and draws every curve, number and message, and displays the returned snapshots.
import { createElement, updatePanel } from "./plot.mjs";
import { PointEditor } from "./points.mjs";

const TEMPLATE = `
<div class="playground-row playground-player" hidden>
  <button type="button" name="play">Play</button>
  <button type="button" name="step">Step</button>
  <button type="button" name="restart">Restart</button>
  <span class="playground-progress"></span>
</div>
<div class="playground-plots">
  <div class="playground-plot"></div>
  <div class="playground-cost" role="img" aria-label="The cost at each step of descent"></div>
</div>
<div class="playground-sliders playground-query" hidden>
  <label><span>query point</span><input type="range" max="100"><span aria-hidden="true"></span></label>
</div>
<div class="explorer-readout" role="status"></div>
<div class="playground-row playground-actions">
  <button type="button" name="undo">Undo</button>
  <button type="button" name="reset" data-layout="compact">Reset points</button>
  <button type="button" name="remove" data-layout="full">Remove point</button>
  <button type="button" name="clear" data-layout="full">Clear</button>
  <button type="button" name="autoscale" data-layout="full">Rescale axes</button>
  <select aria-label="Start from a preset" data-layout="full"><option value="">Start from…</option></select>
</div>
<div class="playground-alerts" role="alert"></div>
<div class="playground-notes" role="status"></div>
<table class="playground-results" data-layout="full">
  <thead><tr>
    <th scope="col">Fit</th><th scope="col">Training RMSE</th><th scope="col">Leave-one-out RMSE</th>
  </tr></thead>
  <tbody></tbody>
</table>
<form class="playground-row" data-layout="full">
  <label>x <input name="x" type="number" step="any" required></label>
  <label>y <input name="y" type="number" step="any" required></label>
  <button>Add point</button>
  <button type="button" name="download">Download CSV</button>
</form>
<div class="playground-announcement" role="status"></div>`;

export function downloadFile(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  createElement("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Returns a row for a fit's errors, and a full-width row for its equation. */
function createResultRows({ key, equation = "", coefficients = "", rmse, loo }) {
  const heading = createElement("th", { scope: "row" });
  heading.innerHTML = key;
  // Lines break between terms, and not inside them.
  const terms = equation
    .split(/(?<= )(?=[+−] \S+ [xφ(]|where)/)
    .map((term) => createElement("span", {}, term));
  const formula = createElement("div", { class: "playground-equation" }, ...terms);
  formula.dataset.coefficients = coefficients;
  const errors = [rmse, loo].map((text) => createElement("td", {}, text ?? "none"));
  return [
    createElement("tr", {}, heading, ...errors),
    createElement("tr", {}, createElement("td", { colspan: 3 }, formula)),
  ];
}

/** Whether `request` changes the points or the settings. */
export const hasEdit = (request) =>
  ["link", "preset", "scene", "settings"].some((name) => name in (request ?? {}));

/** Returns one request with the effect of `earlier` followed by `later`. */
function mergeRequests(earlier, later) {
  const merged = "link" in (later ?? {}) ? {} : { ...earlier };
  if (later?.preset) delete merged.scene;
  if (later?.scene) delete merged.preset;
  const settings = merged.settings && { settings: { ...merged.settings, ...later?.settings } };
  return { ...merged, ...later, ...settings };
}

const getExtent = (values) => [Math.min(...values), Math.max(...values)];
const getSpread = (values) => Math.max(...values) - Math.min(...values);

export class View {
  scene = { x: [], y: [], box: [0, 10, 0, 10], xlabel: "x", ylabel: "y" };
  /** The `PointEditor`, which the first snapshot creates. */
  points = null;
  #snapshot = null;
  #initialScene;
  #sentSelection = -1;
  #undoStack = [];
  #gesture = null;
  /** The next request. Edits made while another is in flight are coalesced into it. */
  #queued = null;
  #inFlight = null;
  #playing = false;
  #closed = false;
  #timer;
  #nextStepTime = 0;
  #error = "";

  /** `sendRequest` resolves to Python's snapshot. `onChange` is called when `getState` may have changed. */
  constructor(root, config, sendRequest, onChange = () => {}) {
    Object.assign(this, { root, config, sendRequest, onChange });
    root.insertAdjacentHTML("beforeend", TEMPLATE);
    const otherLayout = config.controls ? "full" : "compact";
    for (const node of root.querySelectorAll(`[data-layout=${otherLayout}]`)) node.hidden = true;
    const actions = {
      undo: () => this.undo(),
      reset: () => this.#edit(this.#initialScene, -1),
      remove: () => this.remove(this.points.selected),
      clear: () =>
        this.#edit({ x: [], y: [], xlabel: "x", ylabel: "y", autoscale: [true, true] }, -1),
      autoscale: () => this.#edit({ autoscale: [true, true] }, this.points.selected),
      play: () => this.#play(!this.#playing),
      step: () => this.#play(false, { step: true }),
      restart: () => this.send({ restart: true }),
      download: () => {
        const rows = this.scene.x.map((x, i) => `${x},${this.scene.y[i]}\n`);
        downloadFile("points.csv", `x,y\n${rows.join("")}`, "text/csv");
      },
    };
    for (const [name, action] of Object.entries(actions)) {
      this.#find(`button[name=${name}]`).addEventListener("click", action);
    }
    const presets = this.#find(".playground-row select");
    presets.append(
      ...Object.entries(config.presets).map(([name, title]) => new Option(title, name)),
    );
    presets.addEventListener("change", () => presets.value && this.open({ preset: presets.value }));
    this.#find(".playground-query input").addEventListener("input", ({ target }) => {
      this.moveQuery(this.points.toCoordinates([target.value / 100])[0]);
    });
    this.#find("form").addEventListener("submit", (event) => {
      event.preventDefault();
      const point = ["x", "y"].map((name) => event.target.elements[name].valueAsNumber);
      this.add(point, { isTyped: true });
    });
  }

  /** The x of the query point, or null if no window is shown. */
  get query() {
    return this.#snapshot.query;
  }

  get hasPendingEdit() {
    return hasEdit(this.#inFlight) || hasEdit(this.#queued);
  }

  /** Returns a request that restores the points and settings, pending edits included. */
  getState() {
    const requests = [{ link: this.#snapshot?.link }, this.#inFlight, this.#queued];
    const { link, preset, scene, settings } = requests.reduce(mergeRequests);
    return { link, preset, scene, settings };
  }

  /** A point that is placed on the plot never moves the axes. A typed one may. */
  add([x, y], { isTyped = false } = {}) {
    const { scene } = this;
    if (scene.x.length < this.config.maxPoints) {
      const points = { x: [...scene.x, x], y: [...scene.y, y] };
      return this.#edit(isTyped ? this.#withAutoscale(points) : points, scene.x.length);
    }
    this.#error = `The playground holds ${this.config.maxPoints} points. Remove one first.`;
    this.#drawNotes();
  }

  /** Moves the selected point. All the moves of one `gesture` are undone together. */
  move([x, y], gesture) {
    const [i, { scene }] = [this.points.selected, this];
    if (i >= 0) this.#edit({ x: scene.x.with(i, x), y: scene.y.with(i, y) }, i, gesture);
  }

  moveQuery(query) {
    this.send({ settings: { query } });
  }

  /** Rescales an axis that was stretched for an outlier, once that is dragged to the others. */
  finishDrag() {
    const before = this.#undoStack.at(-1);
    if (!before || this.scene.x.length < 3) return;
    const autoscale = ["x", "y"].map((name, axis) => {
      const isDefault = before.box[2 * axis] === 0 && before.box[2 * axis + 1] === 10;
      return !isDefault && getSpread(this.scene[name]) < getSpread(before[name]) / 5;
    });
    if (autoscale.includes(true)) this.#edit({ autoscale }, this.points.selected, this.#gesture);
  }

  remove(i) {
    const { x, y } = this.scene;
    if (i < 0) return;
    this.#edit(this.#withAutoscale({ x: x.toSpliced(i, 1), y: y.toSpliced(i, 1) }), -1);
  }

  undo() {
    if (this.#undoStack.length) this.#setScene(this.#undoStack.pop(), -1);
    this.#gesture = null;
  }

  /** Selects the point at index `i`, or none for -1, and announces it. */
  select(i) {
    const { x, y } = this.scene;
    this.announce(i < 0 ? `${x.length} points, none selected` : `Point at ${x[i]}, ${y[i]}`);
    this.setSelection(i);
  }

  setSelection(i) {
    this.points.selected = i;
    this.#drawSelection();
    this.#sendNext();
  }

  announce(text) {
    this.#find(".playground-announcement").textContent = text;
  }

  /** Replaces the points by those of a preset or a link. Undo restores them. */
  open(request) {
    if (this.#snapshot) this.#undoStack.push(this.scene);
    if (!request.preset) this.#find(".playground-row select").value = "";
    if (this.points) this.points.selected = -1;
    this.#gesture = null;
    this.send(request);
  }

  send(request) {
    this.#queued = mergeRequests(this.#queued, request);
    this.#error = "";
    this.onChange();
    this.#sendNext();
  }

  close() {
    this.#closed = true;
  }

  render(snapshot) {
    this.#snapshot = snapshot;
    this.#error = snapshot.error || this.#error;
    // Pending edits are newer than the points in this snapshot.
    if (!this.#queued?.scene && !this.#inFlight) this.scene = snapshot.scene;
    if (snapshot.training?.state === "diverged" || !snapshot.training) {
      this.#playing &&= Boolean(this.#queued?.restart);
    }
    this.#initialScene ??= snapshot.scene;
    this.#drawFits();
    this.points ??= new PointEditor(this.#find(".playground-plot .explorer-area"), this);
    this.#drawQuery();
    this.#drawTraining();
    this.#drawSelection();
    this.#drawNotes();
    this.root.dataset.ready = "";
    this.onChange();
    this.#sendNext();
  }

  #find(selector) {
    return this.root.querySelector(selector);
  }

  /** Flags each axis on which `points` change the extent. A flag stays until Python applies it. */
  #withAutoscale(points) {
    const autoscale = ["x", "y"].map((name, axis) => {
      const [before, after] = [this.scene[name], points[name]].map(getExtent);
      return Boolean(this.scene.autoscale?.[axis]) || before.some((end, i) => end !== after[i]);
    });
    return { ...points, autoscale };
  }

  #edit(changes, selected, gesture = null) {
    if (!gesture || gesture !== this.#gesture) this.#undoStack.push(this.scene);
    this.#gesture = gesture;
    this.#setScene({ ...this.scene, ...changes }, selected);
  }

  #setScene(scene, selected) {
    this.scene = scene;
    this.#find(".playground-row select").value = "";
    this.points.selected = selected;
    this.send({ scene });
    this.select(selected);
  }

  #play(playing, request = {}) {
    this.#playing = playing;
    this.send(this.#snapshot.training.state === "diverged" ? { restart: true } : request);
  }

  /** Sends one request, in priority order: an edit, then a step of descent, then leave-one-out. */
  async #sendNext() {
    clearTimeout(this.#timer);
    if (this.#inFlight || this.#closed) return;
    let request = this.#queued;
    const selected = this.points?.selected ?? -1;
    if (selected !== this.#sentSelection) request = { ...request, selected };
    this.#sentSelection = selected;
    const stepping = this.#playing && this.#snapshot.training?.state === "running";
    const delay = this.#nextStepTime - performance.now();
    if (stepping && delay <= 0) {
      // With reduced motion the steps come slowly enough to be separate frames.
      const isMotionReduced = matchMedia("(prefers-reduced-motion: reduce)").matches;
      this.#nextStepTime = performance.now() + (isMotionReduced ? 1000 : 60);
      request = { ...request, step: true };
    }
    if (!request && this.#snapshot?.unfinished) request = {};
    this.root.toggleAttribute("data-busy", Boolean(request));
    if (!request) {
      if (stepping) this.#timer = setTimeout(() => this.#sendNext(), delay);
      return;
    }
    [this.#queued, this.#inFlight] = [null, request];
    try {
      const snapshot = await this.sendRequest(request);
      this.#inFlight = null;
      this.render(snapshot);
    } catch (error) {
      this.#error = `Python stopped (${error.message}). Reload the page to continue.`;
      this.#drawNotes();
    }
  }

  #drawFits() {
    const { fits, panels, readout } = this.#snapshot;
    updatePanel(this.#find(".playground-plot"), panels[0]);
    const region = this.#find(".explorer-readout");
    const html = readout.map((line) => `<span>${line}</span>`).join("");
    if (region.innerHTML !== html) region.innerHTML = html; // or a screen reader repeats it
    this.#find("tbody").replaceChildren(...fits.flatMap(createResultRows));
  }

  #drawQuery() {
    const { query, scene } = this.#snapshot;
    this.#find(".playground-query").hidden = query === null;
    if (query === null || this.hasPendingEdit) return;
    const [input, [left, right]] = [this.#find(".playground-query input"), scene.box];
    const fraction = (query - left) / (right - left);
    input.value = 100 * fraction;
    [input.ariaValueText] = this.points.toCoordinates([fraction]);
    input.nextElementSibling.textContent = input.ariaValueText;
  }

  #drawTraining() {
    const { training, panels } = this.#snapshot;
    this.#find(".playground-player").hidden = this.#find(".playground-cost").hidden = !training;
    if (!training) return;
    this.#find("[name=play]").textContent = this.#playing ? "Pause" : "Play";
    this.#find(".playground-progress").textContent = training.text;
    updatePanel(this.#find(".playground-cost"), panels[1]);
  }

  #drawSelection() {
    this.points.updateMarkers();
    // Unlike `disabled`, `ariaDisabled` keeps keyboard focus on the button.
    this.#find("[name=undo]").ariaDisabled = !this.#undoStack.length;
    this.#find("[name=remove]").ariaDisabled = this.points.selected < 0;
  }

  #drawNotes() {
    const { fits = [], training } = this.#snapshot ?? {};
    const fitNotes = fits
      .filter((fit) => fit.note)
      .map((fit) => `${fit.label}: ${fit.note.trim()}`);
    this.#setParagraphs(".playground-alerts", [this.#error, training?.alert]);
    this.#setParagraphs(".playground-notes", [training?.note, ...fitNotes]);
  }

  #setParagraphs(selector, messages) {
    const [region, texts] = [this.#find(selector), messages.filter(Boolean)];
    if (region.textContent === texts.join("")) return; // or a screen reader repeats it at every step
    region.replaceChildren(...texts.map((text) => createElement("p", {}, text)));
  }
}
