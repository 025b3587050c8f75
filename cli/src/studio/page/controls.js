// A control for each input, and a button for each trigger and montage.

import { box, empty, html, offer, short } from "./dom.js";
import { ask, askLatest, on } from "./link.js";
import { touch } from "./rewind.js";

/** What brings each control up to date. @type {((state: State) => void)[]} */
let updates = [];
let built = "";

on("program", ({ controls, montages, steered }) => {
  const shape = JSON.stringify([controls, montages, steered]);
  if (shape === built) return;
  [built, updates] = [shape, []];
  const triggers = controls.filter((control) => control.type === "trigger");
  const values = controls.filter((control) => control.type !== "trigger");
  const group = (/** @type {string} */ title, /** @type {Element[]} */ buttons) =>
    buttons.length ? [html("h2", {}, title), html("div", { class: "buttons" }, ...buttons)] : [];
  box("controls").replaceChildren(
    ...group("Montages", montages.map(montage)),
    ...group("Triggers", triggers.map(trigger)),
    html("h2", {}, "Inputs"),
    ...(values.length ? values.map((it) => control(it, steered.includes(it.path))) : [empty("This graph has none.")]),
  );
});

/** @param {State} state */
export const showInputs = (state) => updates.forEach((update) => update(state));

/** @param {string} name */
function montage(name) {
  const button = html("button", { "aria-pressed": "false", title: "Start or stop" }, name);
  button.onclick = () => (touch(), ask({ op: "montage", name, start: button.ariaPressed !== "true" }));
  updates.push((state) => (button.ariaPressed = String(state.playing.includes(name))));
  return button;
}

/** @param {Control} control */
function trigger({ path, payload }) {
  const button = html("button", {}, path);
  const field = payload === null ? null : html("input", { type: "text", value: payload, "aria-label": `What ${path} carries` });
  button.onclick = () => (touch(), ask({ op: "fire", path, payload: field?.value ?? "" }));
  return html("span", { class: "row" }, button, field);
}

/** @param {Control} control @param {boolean} isSteered */
function control({ path, type, choices, value: first }, isSteered) {
  const name = html("span", { class: isSteered ? "cut steered" : "cut", title: path }, path);
  const row = html("div", { class: "control" }, name);
  const set = (/** @type {unknown} */ value) => (touch(), askLatest({ op: "set", path, value }));
  /** One that is being edited is left alone. @param {HTMLElement} field @param {(value: any) => void} write */
  const follow = (field, write) => updates.push(({ inputs }) => field.matches(":active, [type=number]:focus, select:focus") || write(inputs[path]));

  if (type === "bool") {
    const field = row.appendChild(html("input", { type: "checkbox", "aria-label": path }));
    field.onchange = () => set(field.checked);
    follow(field, (value) => (field.checked = value));
  } else if (type === "choice") {
    const field = row.appendChild(html("select", { "aria-label": path }));
    offer(field, choices, null);
    field.onchange = () => (set(field.value), field.blur());
    follow(field, (value) => (field.value = value));
  } else if (Array.isArray(first)) {
    const fields = first.map((_, axis) => html("input", { type: "number", step: "any", "aria-label": `${path}.${"xyzw"[axis]}` }));
    row.append(html("div", { class: "row wide" }, ...fields));
    fields.forEach((field, axis) => {
      field.onchange = () => set(fields.map((it) => it.valueAsNumber || 0));
      follow(field, (value) => (field.value = short(value?.[axis] ?? 0, 2)));
    });
  } else {
    // A script gives no range, so the slider's follows the default, and grows to hold what is typed.
    const [step, most] = [type === "int" ? 1 : "any", Math.ceil(Math.max(isSteered || type === "int" ? 5 : 1, Math.abs(Number(first)) * 3))];
    const field = html("input", { type: "number", step, "aria-label": path });
    const slider = html("input", { type: "range", step, min: Number(first) < 0 ? -most : 0, max: most, "aria-label": `${path} slider` });
    row.append(field, slider);
    field.onchange = () => field.value && set(field.valueAsNumber);
    slider.oninput = () => set(slider.valueAsNumber);
    follow(field, (value) => (field.value = short(value ?? 0)));
    follow(slider, (value) => {
      [slider.min, slider.max] = [Math.min(Number(slider.min), value), Math.max(Number(slider.max), value)].map(String);
      slider.value = value;
    });
  }
  return row;
}
