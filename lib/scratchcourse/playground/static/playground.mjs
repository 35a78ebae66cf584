// The playground in the book, with Python in a worker: on its own page, or embedded in a chapter.
import { PythonWorker } from "./client.mjs";
import { buildControls } from "./controls.mjs";
import { StateHistory } from "./history.mjs";
import { createElement } from "./plot.mjs";
import { View, hasEdit } from "./view.mjs";

export async function start(root) {
  const status = createElement("p", { class: "playground-loading", role: "status" });
  const startButton = root.querySelector("[name=start]");
  if (startButton) startButton.after(status);
  else root.prepend(status);
  startButton?.setAttribute("aria-disabled", "true");
  status.textContent = "Starting Python…";
  const python = new PythonWorker("scratchcourse.playground.session");
  try {
    const config = await python.request({ config: true });
    await (startButton ? startEmbedded : startPage)(root, config, python);
  } catch (error) {
    status.textContent = `Python did not start (${error.message}). Reload the page to try again.`;
  }
}

/** Replaces a chapter's static figure. The state goes only into its link to the playground's page. */
async function startEmbedded(root, config, python) {
  config.controls = JSON.parse(root.dataset.controls);
  const snapshot = await python.request({ link: root.dataset.link });
  const anchor = root.querySelector(".playground-footer a");
  const hadFocus = root.contains(document.activeElement);
  root.replaceChildren();
  const updateLink = () => (anchor.hash = view.getState().link ?? anchor.hash);
  const view = new View(root, config, (request) => python.request(request), updateLink);
  const { element, setControls } = buildControls(config, (settings) => view.send({ settings }));
  root.querySelector(".playground-query").after(element);
  root.querySelector(".playground-actions").append(anchor);
  setControls(snapshot.settings);
  view.render(snapshot);
  if (hadFocus) view.points.area.focus({ preventScroll: true });
}

/** Starts the playground's own page, which keeps its state in the URL and the tab's history. */
function startPage(root, config, python) {
  const stateHistory = new StateHistory(config.defaultLink);
  let isLinkInvalid = false;
  async function sendRequest(request) {
    const snapshot = await python.request(request);
    if ("link" in request) setControls(snapshot.settings);
    if (hasEdit(request)) isLinkInvalid = "link" in request && Boolean(snapshot.error);
    return snapshot;
  }
  function saveState() {
    // An invalid link stays in the address bar, where the reader can correct it.
    if (isLinkInvalid && !view.hasPendingEdit) return;
    const state = view.getState();
    stateHistory.save(state);
    if (!view.hasPendingEdit) stateHistory.setLink(state.link);
  }

  root.replaceChildren();
  const view = new View(root, config, sendRequest, saveState);
  const { element, setControls } = buildControls(config, (settings) => view.send({ settings }));
  root.prepend(element);
  const copyButton = createElement("button", { type: "button" }, "Copy link");
  root.querySelector("form").append(copyButton);
  copyButton.addEventListener("click", async () => {
    stateHistory.flush();
    try {
      await navigator.clipboard.writeText(location.href);
      copyButton.textContent = "Link copied";
    } catch {
      copyButton.textContent = "Copy it from the address bar";
    }
    setTimeout(() => (copyButton.textContent = "Copy link"), 3000);
  });

  // This event fires for Back and Forward, and for a link to a fragment of this page.
  addEventListener("popstate", () => {
    const { isNewEntry } = stateHistory;
    const request = stateHistory.enter();
    isLinkInvalid = false;
    if (!request) return saveState(); // going to a heading keeps the points
    view.open(request);
    if (!isNewEntry) return;
    root.scrollIntoView();
    view.points?.area.focus({ preventScroll: true });
  });
  view.open(stateHistory.enter() ?? { link: "" });
}
