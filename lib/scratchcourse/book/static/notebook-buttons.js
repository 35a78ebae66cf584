// On file://, browsers ignore a link's `download` attribute and forbid fetch(). So a notebook is
// loaded as a script, and saved from a Blob.
if (location.protocol === "file:") {
  addEventListener("click", (event) => {
    const button = event.target.closest?.(".notebook-buttons [data-script]");
    if (!button) return;
    event.preventDefault();
    const script = Object.assign(document.createElement("script"), { src: button.dataset.script });
    script.onload = () => {
      const blob = new Blob([script.notebookText], { type: "application/x-ipynb+json" });
      const attributes = { href: URL.createObjectURL(blob), download: button.download };
      Object.assign(document.createElement("a"), attributes).click();
      script.remove();
    };
    document.head.append(script);
  });
}
