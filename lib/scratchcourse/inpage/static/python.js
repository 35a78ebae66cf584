// Starts the playground, answer boxes or live cells on a page that has them. Browsers block workers
// and modules on file://, so there the page stays static.
if (location.protocol !== "file:") {
  const directory = new URL("python/", document.currentScript.src);
  document.documentElement.dataset.python = "";
  addEventListener("DOMContentLoaded", () => {
    const modules = { ".playground:not([data-link])": "playground.mjs", ".answers": "exercises.mjs" };
    for (const [selector, file] of Object.entries(modules)) {
      const root = document.querySelector(selector);
      if (root) import(new URL(file, directory)).then((module) => module.start(root));
    }
    // A playground in a chapter loads nothing until the reader asks.
    for (const root of document.querySelectorAll(".playground[data-link]")) {
      const start = async () => (await import(new URL("playground.mjs", directory))).start(root);
      root.querySelector("[name=start]").addEventListener("click", start, { once: true });
    }
    if (document.querySelector(".live-cell, .code-listing[data-editable]")) {
      import(new URL("live.mjs", directory)).then((module) => module.start());
    }
  });
}
