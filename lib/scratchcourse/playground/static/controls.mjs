// The playground's settings in the book, as native controls.
import { createElement } from "./plot.mjs";

let instanceCount = 0;

/**
 * Returns the controls' `element`, and `setControls`, which takes all the settings.
 * They call `onChange` with all their settings. `config.controls`, if set, lists the only sliders.
 */
export function buildControls(config, onChange) {
  const createChoice = (type, name, value, label) =>
    createElement("label", {}, createElement("input", { type, name, value }), label);
  const createGroup = (label, type, name, options) => {
    const choices = Object.entries(options).map((option) => createChoice(type, name, ...option));
    return createElement(
      "div",
      { class: "playground-row", role: "group", "aria-label": label },
      ...choices,
    );
  };
  const modeName = `mode-${++instanceCount}`; // a radio group spans the whole document
  const modes = createGroup("Mode", "radio", modeName, config.modes);
  modes.append(createChoice("checkbox", "flags", "residuals", "Residuals"));
  const models = createGroup("Models", "checkbox", "models", config.models);
  const overlays = Object.entries(config.overlays).map(([name, [owner, label]]) => ({
    owner,
    row: createChoice("checkbox", "flags", name, label),
  }));
  modes.append(...overlays.map(({ row }) => row));
  modes.hidden = Boolean(config.controls);
  const flags = ["residuals", ...Object.keys(config.overlays)];
  const sliders = Object.entries(config.sliders).map(([name, slider]) => {
    const input = createElement("input", {
      type: "range",
      name,
      min: 0,
      max: slider.values.length - 1,
    });
    // Each slider matches its curve, darkened because Chromium gives a light one a black track.
    const color = config.colors[slider.owner];
    if (color) input.style.accentColor = `color-mix(in srgb, ${color} 82%, black)`;
    const readout = createElement("span", { "aria-hidden": "true" });
    const row = createElement("label", {}, createElement("span", {}, slider.label), input, readout);
    return { ...slider, name, input, readout, row };
  });
  const rows = createElement(
    "div",
    { class: "playground-sliders" },
    ...sliders.map(({ row }) => row),
  );
  const controls = createElement("div", { class: "playground-controls" }, modes, models, rows);

  const getChecked = (name) =>
    [...controls.querySelectorAll(`[name=${name}]:checked`)].map((box) => box.value);
  function setControls(settings) {
    const checkedValues = [settings.mode, ...settings.models, ...flags.filter((f) => settings[f])];
    for (const box of controls.querySelectorAll("input:not([type=range])"))
      box.checked = checkedValues.includes(box.value);
    models.hidden = modes.hidden || settings.mode === "train";
    const owners = settings.mode === "train" ? ["train"] : settings.models;
    for (const { owner, row } of overlays) row.hidden = !owners.includes(owner);
    for (const { name, owner, values, input, readout, row } of sliders) {
      input.value = values.indexOf(settings[name]);
      readout.textContent = input.ariaValueText = settings[name];
      row.hidden = !owners.includes(owner) || config.controls?.includes(name) === false;
    }
  }
  controls.addEventListener("input", () => {
    const settings = { mode: getChecked(modeName)[0], models: getChecked("models") };
    for (const name of flags) settings[name] = getChecked("flags").includes(name);
    for (const { name, values, input } of sliders) settings[name] = values[input.value];
    setControls(settings);
    onChange(settings);
  });
  return { element: controls, setControls };
}
