// The drawer: a widget for each control, and a button for each snapshot. All are the browser's own, so keys work them.

import { addressWith, withinRange, writeAddress } from "./address.js";
import { byId, element, notify } from "./elements.js";

/** @import { ControlValues } from "../values.js" */

/** A slider with no step of its own has about this many. */
const SLIDER_STEPS = 200;

/**
 * What a control's widgets are made from.
 * @typedef {object} Binding
 * @property {Control} control
 * @property {(component: number, number: number) => void} set
 * @property {(show: (value: number[]) => void) => void} follow Calls `show` now, and after each change of the value.
 */

/** @type {(control: Control, component: number) => string} */
function labelOf({ label, value, kind }, component) {
  return value.length === 1 ? label : `${label}.${(kind === "colour" ? "rgba" : "xyzw")[component]}`;
}

/** @type {(binding: Binding, component: number) => HTMLInputElement} */
function numberField({ control, set, follow }, component) {
  const ariaLabel = `${labelOf(control, component)}, as a number`;
  const field = element("input", { type: "number", step: control.step === 1 ? "1" : "any", ariaLabel });
  /** @type {number[]} */
  let shown = [];
  follow((value) => {
    shown = value;
    field.value = String(Number(value[component].toPrecision(6)));
  });
  field.onchange = () => set(component, Number.isNaN(field.valueAsNumber) ? shown[component] : field.valueAsNumber);
  return field;
}

/** @type {(binding: Binding, component: number) => HTMLElement} */
function slider(binding, component) {
  const { control, set, follow } = binding;
  const [min, max] = control.ranges[component];
  const roundStep = 10 ** Math.floor(Math.log10((max - min || 1) / (SLIDER_STEPS / 2)));
  const input = element("input", { type: "range", min: `${min}`, max: `${max}`, step: `${control.step ?? roundStep}` });
  follow((value) => (input.valueAsNumber = value[component]));
  input.oninput = () => set(component, input.valueAsNumber);
  const label = element("label", {}, labelOf(control, component), input);
  return element("div", { className: "slider" }, label, numberField(binding, component));
}

/** @type {(binding: Binding, component: number) => HTMLElement} */
function checkbox({ control, set, follow }, component) {
  const input = element("input", { type: "checkbox" });
  follow((value) => (input.checked = value[component] !== 0));
  input.oninput = () => set(component, Number(input.checked));
  return element("label", { className: "row" }, labelOf(control, component), input);
}

/** @type {(binding: Binding) => HTMLElement} */
function colourPicker(binding) {
  const { control, set, follow } = binding;
  const input = element("input", { type: "color" });
  follow((value) => {
    const bytes = Uint8ClampedArray.from(value.slice(0, 3), (level) => 255 * level);
    input.value = `#${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  });
  input.oninput = () => {
    const bytes = input.value.match(/\w\w/g) ?? [];
    bytes.forEach((byte, component) => set(component, Math.round(parseInt(byte, 16) / 0.255) / 1000));
  };
  const fields = element(
    "div",
    { className: "fields" },
    ...control.value.map((_, index) => numberField(binding, index)),
  );
  return element("div", {}, element("label", { className: "row" }, control.label, input), fields);
}

/** @type {(binding: Binding) => HTMLElement} */
function menu({ control, set, follow }) {
  const select = element("select", {}, ...control.choices.map(([number, text]) => new Option(text, `${number}`)));
  follow(([number]) => (select.value = `${number}`));
  select.oninput = () => set(0, Number(select.value));
  return element("label", { className: "row" }, control.label, select);
}

/** @type {(piece: Piece, values: ControlValues, control: Control) => HTMLElement[]} */
function widgetsOf(piece, values, control) {
  /** @type {Binding} */
  const binding = {
    control,
    set(component, number) {
      const limited = withinRange(piece, control, component, number);
      values.set(control.name, values.of(control).with(component, control.step === 1 ? Math.round(limited) : limited));
    },
    follow(show) {
      /** @type {number[] | null} */
      let shown = null;
      const update = () => shown !== values.of(control) && show((shown = values.of(control)));
      values.addEventListener("change", update);
      update();
    },
  };
  switch (control.kind) {
    case "button":
      return [element("button", { onclick: () => values.set(control.name, [1]) }, control.label)];
    case "menu":
      return [menu(binding)];
    case "colour":
      return [colourPicker(binding)];
    default:
      return control.value.map((_, component) => (control.kind === "slider" ? slider : checkbox)(binding, component));
  }
}

function setUpOpening() {
  const [drawer, opener] = [byId("drawer"), byId("open")];
  /** Where the focus goes when the drawer closes. After a click, the keys are for the picture. */
  let focusedAfter = opener;
  /** @param {boolean} isOpen */
  const setOpen = (isOpen) => {
    drawer.hidden = !isOpen;
    opener.ariaExpanded = `${isOpen}`;
    (isOpen ? drawer : focusedAfter).focus();
  };
  opener.onclick = ({ detail: clicks }) => {
    focusedAfter = clicks > 0 ? byId("picture") : opener;
    setOpen(Boolean(drawer.hidden));
  };
  byId("close").onclick = () => setOpen(false);
  addEventListener("keydown", ({ key }) => key === "Escape" && !drawer.hidden && setOpen(false));
}

/** @type {(piece: Piece, values: ControlValues) => void} */
export function setUpDrawer(piece, values) {
  const drawer = byId("drawer");
  byId("controls").append(...piece.controls.flatMap((control) => widgetsOf(piece, values, control)));
  for (const snapshot of piece.snapshots) {
    byId("snapshots").append(element("button", { onclick: () => values.recall(snapshot.values) }, snapshot.name));
  }
  setUpOpening();
  byId("reset").hidden = byId("share").hidden = piece.controls.length === 0;
  byId("reset").onclick = () => values.reset();
  byId("share").onclick = async () => {
    try {
      await navigator.clipboard.writeText(addressWith(values));
      notify("The link is copied, with these values.");
    } catch {
      notify(addressWith(values));
    }
  };
  // Browsers limit how often an address may change, so a slider's value goes there only once it is let go.
  for (const type of ["change", "click"]) drawer.addEventListener(type, () => writeAddress(values));
}
