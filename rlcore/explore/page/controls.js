// Draws the controls that the server describes. It knows no result, method or setting by name.

import { button, element } from "./elements.js";

const MOST_CHIPS = 12; // values of a sweep that the slider can move

const nearest = (stops, value) =>
  stops.reduce((best, stop, at) => (Math.abs(stop - value) < Math.abs(stops[best] - value) ? at : best), 0);

const flattened = (nodes) =>
  nodes.flatMap((node) => [
    node,
    ...flattened([...(node.children ?? []), ...(node.cards ?? []), ...(node.method ? [node.method] : [])]),
  ]);

export class Controls {
  // `change(edits, dragging)` gets the new text of controls, by id, and `edits()` gives all so far.
  constructor(form, change, edits) {
    Object.assign(this, { form, change, edits });
    form.onsubmit = (event) => event.preventDefault();
    this.clear();
  }

  clear() {
    Object.assign(this, { shape: "", shown: new Map(), folds: new Map(), picked: new Map() });
    this.form.replaceChildren();
  }

  // Elements are replaced only when the controls themselves change, so a drag or the focus is never lost.
  show(nodes) {
    const all = flattened(nodes);
    const shape = JSON.stringify(all.map((node) => [node.id, node.options, node.hidden, node.items?.length]));
    if (shape !== this.shape) {
      const focused = document.activeElement.id;
      const scrolled = this.form.scrollTop;
      Object.assign(this, { shape, shown: new Map() });
      this.form.replaceChildren(...nodes.map((node) => this[node.kind](node)));
      this.form.scrollTop = scrolled;
      document.getElementById(focused)?.focus({ preventScroll: true });
    }
    for (const node of all) this.shown.get(node.id)?.update(node);
  }

  // Marks the control that a message names.
  blame(message) {
    for (const { row, node } of this.shown.values()) {
      const named = Boolean(node.where) && [":", "[", "."].some((end) => message.includes(`: ${node.where}${end}`));
      row.querySelector("input[type=text], select")?.setAttribute("aria-invalid", named);
    }
  }

  row(node, update, ...inputs) {
    const symbol = node.symbol && element("var", {}, node.symbol);
    const label = element("label", { htmlFor: node.id }, symbol, symbol && " ", node.name);
    const row = element("div", { className: `control ${node.kind}`, title: node.help }, label, ...inputs);
    this.shown.set(node.id, { row, node, update: (fresh) => update(Object.assign(node, fresh)) });
    return row;
  }

  number(node) {
    const box = element("input", { type: "text", id: node.id, spellcheck: false, autocomplete: "off" });
    const slider = element("input", { type: "range", id: `${node.id}:slider` });
    const chips = element("div", { className: "chips", role: "group", ariaLabel: "The value to move" });
    const picked = () => Math.min(this.picked.get(node.id) ?? 0, node.items.length - 1);
    let typing = false;
    slider.ariaLabel = `${node.symbol} ${node.name}`.trim();
    box.placeholder = node.targets ? "mixed" : "default";

    const update = () => {
      const text = node.items ? node.items[picked()] : node.text;
      const value = text ? Number(text) : NaN;
      if (!typing) box.value = node.text;
      box.classList.toggle("long", Boolean(node.items) || node.text.length > 9);
      slider.max = node.stops.length - 1;
      slider.ariaValueText = text || box.placeholder;
      slider.classList.toggle("idle", Number.isNaN(value));
      slider.hidden = node.items?.length > MOST_CHIPS;
      if (!Number.isNaN(value)) slider.value = nearest(node.stops, value);
      else if (!slider.matches(":active")) slider.value = nearest(node.stops, Number(node.near));
      [...chips.children].forEach((chip, at) => {
        Object.assign(chip, { textContent: node.items[at], ariaPressed: at === picked() });
      });
    };
    const set = (text, dragging) => {
      const ids = node.targets ?? [node.id];
      for (const id of [node.id, ...ids]) this.shown.get(id)?.update({ text });
      this.change(Object.fromEntries(ids.map((id) => [id, text])), dragging);
    };

    box.oninput = () => (typing = true);
    box.onblur = () => (typing = false);
    box.onchange = () => {
      typing = false;
      set(box.value.trim(), false);
    };
    slider.oninput = () => {
      const value = node.stops[slider.value];
      const dragging = slider.matches(":active");
      if (!node.items) return set(String(value), dragging);
      if (node.items.some((item) => Number(item) === value)) return; // a sweep has each value once
      node.items[picked()] = String(value);
      set(`[${node.items.join(", ")}]`, dragging);
    };
    slider.onchange = () => this.change({}, false);
    if (node.items?.length > 1 && node.items.length <= MOST_CHIPS) {
      const pick = (at) => () => (this.picked.set(node.id, at), update());
      chips.append(...node.items.map((item, at) => button(item, pick(at), { id: `${node.id}:${at}` })));
    }
    return this.row(node, update, box, slider, chips);
  }

  text(node) {
    const box = element("input", { type: "text", id: node.id, className: "long", autocomplete: "off" });
    box.onchange = () => this.change({ [node.id]: box.value });
    return this.row(node, () => box !== document.activeElement && (box.value = node.text), box);
  }

  choice(node) {
    const options = node.options.map(([value, text]) => element("option", { value }, text));
    const select = element("select", { id: node.id }, ...options);
    select.onchange = () => this.change({ [node.id]: select.value });
    return this.row(node, () => (select.value = node.text), select);
  }

  choices(node) {
    const boxes = node.options.map(([value]) => element("input", { type: "checkbox", value, id: `${node.id}:${value}` }));
    const labels = boxes.map((box, at) => element("label", {}, box, node.options[at][1]));
    const group = element("div", { id: node.id, role: "group", ariaLabel: node.name }, ...labels);
    const ticked = () => boxes.filter((box) => box.checked).map((box) => box.value);
    group.onchange = () => this.change({ [node.id]: ticked().join("\n") });
    const update = () => boxes.forEach((box) => (box.checked = node.text.split("\n").includes(box.value)));
    return this.row(node, update, group);
  }

  section(node) {
    const children = node.children.map((child) => this[child.kind](child));
    const help = node.help && element("p", { className: "aside" }, node.help);
    const open = this.folds.get(node.id) ?? node.open;
    const details = element("details", { open }, element("summary", {}, node.name), help, ...children);
    details.ontoggle = () => this.folds.set(node.id, details.open);
    return details;
  }

  learners(node) {
    const numbers = node.cards.map((card) => card.number);
    const cards = node.cards.map((card) => {
      const shown = element("input", { type: "checkbox", id: `${card.id}.hidden`, checked: !card.hidden });
      Object.assign(shown, { title: "Show this learner", ariaLabel: "Show this learner" });
      shown.onchange = () => this.change({ [shown.id]: String(!shown.checked) });
      const others = numbers.filter((number) => number !== card.number);
      const remove = button("×", () => this.change({ [node.id]: others.join(" ") }), {
        id: `${card.id}:remove`,
        title: "Remove this learner",
        ariaLabel: "Remove this learner",
        disabled: !others.length,
      });
      const head = element("div", { className: "head" }, shown, this.choice(card.method), remove);
      const children = card.hidden ? [] : card.children.map((child) => this[child.kind](child));
      return element("div", { className: "learner", role: "group", ariaLabel: "Learner" }, head, ...children);
    });

    // A new learner starts from the last one's settings, with a method that is not yet in use.
    const add = () => {
      const last = node.cards.at(-1);
      const number = `${last.number.split("+")[0]}+${Date.now().toString(36)}`;
      const used = node.cards.map((card) => card.method.text);
      const methods = last.method.options.map(([method]) => method);
      const onward = [...methods.slice(methods.indexOf(last.method.text)), ...methods];
      const method = onward.find((one) => !used.includes(one)) ?? last.method.text;
      const id = `${node.id}[${number}]`;
      const own = Object.entries(this.edits()).filter(([key]) => key.startsWith(`${last.id}.`));
      const copied = Object.fromEntries(own.map(([key, text]) => [id + key.slice(last.id.length), text]));
      for (const key of ["hidden", "label"]) delete copied[`${id}.${key}`];
      this.change({ ...copied, [node.id]: [...numbers, number].join(" "), [`${id}.method`]: method });
    };
    const adding = button("Add a learner", add, { id: `${node.id}:add`, disabled: !node.room });
    return element("div", { className: "learners" }, ...cards, adding);
  }
}
