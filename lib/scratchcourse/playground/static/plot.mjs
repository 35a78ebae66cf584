// Displays the panels that Python renders.

/** Creates an element. Strings among its children become text, never markup. */
export function createElement(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Displays the panel `html` in `root`. Its plotting area persists, and so keeps focus and a drag. */
export function updatePanel(root, html) {
  if (root.panelHtml === html) return;
  root.panelHtml = html;
  const template = createElement("template");
  template.innerHTML = html;
  const [current, next] = [root.firstElementChild, template.content.firstElementChild];
  if (!current) return root.append(next);
  current.style.cssText = next.style.cssText;
  const sources = next.querySelectorAll("[data-region]");
  current.querySelectorAll("[data-region]").forEach((region, i) => {
    if (!region.isEqualNode(sources[i])) region.replaceChildren(...sources[i].childNodes);
  });
}
