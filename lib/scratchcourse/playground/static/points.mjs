// Translates pointer and keyboard events on the plot into edits.
import { createElement } from "./plot.mjs";

const toFraction = (value, low, high) => (value - low) / (high - low);
const roundTo15Digits = (value) => Number(value.toPrecision(15));
/** The distance in pixels within which a pointer hits a target. */
const getHitRadius = (event) => (event.pointerType === "touch" ? 18 : 9);

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** Input on the plotting area `area`. `owner` has the scene and the query point, and makes the edits. */
export class PointEditor {
  /** The index of the selected point, or -1. */
  selected = -1;
  /** The active pointer press, or null. */
  press = null;
  /** The keyboard cursor's position, as fractions of the width and height. */
  #cursor = [0.5, 0.5];

  constructor(area, owner) {
    Object.assign(this, { area, owner });
    this.selectionMarker = createElement("div", { class: "playground-selection" });
    this.cursorMarker = createElement("div", { class: "playground-cursor" });
    area.append(this.selectionMarker, this.cursorMarker);
    Object.assign(area, { tabIndex: 0, role: "application" });
    area.addEventListener("pointerdown", (event) => this.#handlePointerDown(event));
    area.addEventListener("pointermove", (event) => this.#handlePointerMove(event));
    area.addEventListener("pointerup", (event) => this.#handlePointerUp(event));
    area.addEventListener("pointercancel", () => (this.press = null));
    area.addEventListener("keydown", (event) => this.#handleKeyDown(event));
    // A touch on a point or on the query point starts a drag. Any other touch scrolls the page.
    const preventScroll = (event) => (this.press?.index >= 0 || this.press?.isQuery) && event.preventDefault();
    area.addEventListener("touchstart", preventScroll, { passive: false });
  }

  /** Positions the markers of the selection and the cursor, without waiting for Python. */
  updateMarkers() {
    const { x } = this.owner.scene;
    if (this.selected >= x.length) this.selected = -1;
    if (this.selected >= 0) this.#cursor = this.#getPosition(this.selected);
    this.selectionMarker.hidden = this.selected < 0;
    for (const { style } of [this.selectionMarker, this.cursorMarker]) {
      [style.left, style.bottom] = this.#cursor.map((fraction) => `${100 * fraction}%`);
    }
    this.area.ariaLabel =
      `Plot of ${x.length} points. Arrow keys move the cursor, and Enter adds a point. N and P ` +
      "select the next and previous point, which arrow keys then move and Delete removes.";
  }

  #getPosition(i) {
    const { x, y, box } = this.owner.scene;
    return [toFraction(x[i], box[0], box[1]), toFraction(y[i], box[2], box[3])];
  }

  /** The coordinates of a position, kept inside the box and rounded to about a pixel. */
  toCoordinates(position) {
    return position.map((fraction, axis) => {
      const [low, high] = this.owner.scene.box.slice(2 * axis);
      const unit = 10 ** Math.floor(Math.log10((high - low) / 300));
      return Math.min(
        Math.max(roundTo15Digits(Math.round((low + fraction * (high - low)) / unit) * unit), low),
        high,
      );
    });
  }

  #getPointerPosition({ clientX, clientY }) {
    const { left, right, top, bottom } = this.area.getBoundingClientRect();
    return [toFraction(clientX, left, right), toFraction(clientY, bottom, top)];
  }

  #findNearestPoint(event) {
    const [horizontal, vertical] = this.#getPointerPosition(event);
    const distances = this.owner.scene.x.map((_, i) => {
      const [pointX, pointY] = this.#getPosition(i);
      return Math.hypot(
        (pointX - horizontal) * this.area.clientWidth,
        (pointY - vertical) * this.area.clientHeight,
      );
    });
    const minDistance = Math.min(...distances);
    return minDistance <= getHitRadius(event) ? distances.indexOf(minDistance) : -1;
  }

  #isNearQuery(event) {
    const { query, scene } = this.owner;
    if (query === null) return false;
    const offset = toFraction(query, ...scene.box) - this.#getPointerPosition(event)[0];
    return Math.abs(offset) * this.area.clientWidth <= getHitRadius(event);
  }

  #handlePointerDown(event) {
    if (event.button || !event.isPrimary) return;
    const index = this.#findNearestPoint(event);
    if (index >= 0 && event.shiftKey) return this.owner.remove(index);
    const isQuery = index < 0 && this.#isNearQuery(event);
    this.press = { index, isQuery, x: event.clientX, y: event.clientY, moved: false };
    this.area.setPointerCapture(event.pointerId);
    if (index >= 0) this.owner.select(index);
  }

  #handlePointerMove(event) {
    const { press } = this;
    if (!press) {
      const cursor = this.#isNearQuery(event) ? "ew-resize" : "";
      this.area.style.cursor = this.#findNearestPoint(event) >= 0 ? "grab" : cursor;
      return;
    }
    if (!event.isPrimary) return;
    if (!press.moved && Math.hypot(event.clientX - press.x, event.clientY - press.y) < 4) return;
    const point = this.toCoordinates(this.#getPointerPosition(event));
    if (press.isQuery) this.owner.moveQuery(point[0]);
    else if (press.index >= 0) this.owner.move(point, press);
    press.moved = true;
  }

  #handlePointerUp(event) {
    const { press } = this;
    if (!press || !event.isPrimary) return;
    this.press = null;
    if (press.isQuery) return;
    if (press.index < 0) this.owner.add(this.toCoordinates(this.#getPointerPosition(event)));
    else if (press.moved) this.owner.finishDrag();
  }

  #handleKeyDown(event) {
    const { owner } = this;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (event.ctrlKey || event.metaKey || event.altKey) {
      if (key !== "z" || event.shiftKey || event.altKey) return;
      owner.undo();
    } else if (key in ARROWS) this.#moveCursor(ARROWS[key], event.shiftKey ? 0.1 : 0.02);
    else if (key === "Enter" || key === " ") {
      if (this.selected < 0) owner.add(this.toCoordinates(this.#cursor));
      owner.setSelection(-1); // so that the arrows move the cursor to the next point's position
    } else if (key === "n" || key === "p") this.#selectNeighbor(key === "n" ? 1 : -1);
    else if (key === "Delete" || key === "Backspace") owner.remove(this.selected);
    else if (key === "Escape") owner.select(-1);
    else return;
    event.preventDefault();
    event.stopPropagation(); // the theme binds the arrow keys to page navigation
  }

  #moveCursor(direction, distance) {
    this.#cursor = this.#cursor.map((fraction, i) =>
      Math.min(Math.max(fraction + distance * direction[i], 0), 1),
    );
    const values = this.toCoordinates(this.#cursor);
    if (this.selected < 0) {
      this.owner.announce(`Cursor at ${values.join(", ")}`);
      return this.updateMarkers();
    }
    const current = [this.owner.scene.x[this.selected], this.owner.scene.y[this.selected]];
    this.owner.move(
      values.map((value, i) => (direction[i] ? value : current[i])),
      `keys ${this.selected}`,
    );
  }

  #selectNeighbor(direction) {
    const { x } = this.owner.scene;
    const order = [...x.keys()].sort((a, b) => direction * (x[a] - x[b] || a - b));
    this.owner.select(order[(order.indexOf(this.selected) + 1) % order.length] ?? -1);
  }
}
