// Make elements. Children that are strings become text, never markup.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/** `html("p.note.wide", {title: "...", "--depth": 2}, "text", child)` */
export function html(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElement(tag), classes, attributes, children);
}

export function svg(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElementNS(SVG_NAMESPACE, tag), classes, attributes, children);
}

export function button(selector, attributes, onClick, ...children) {
  const element = html(`button${selector}`, { type: "button", ...attributes }, ...children);
  element.addEventListener("click", onClick);
  return element;
}

export function closeButton(label, onClick) {
  return button(".close", { "aria-label": label, title: label }, onClick, "×");
}

/** Text as it was printed, in a box that the keyboard can reach and scroll. */
export function listing(label, text) {
  return html("pre.scrolls", { role: "group", tabindex: 0, "aria-label": label }, text);
}

/** A tap outside of the box closes it. It is modal, so that tap reaches nothing beneath. */
export function closeOnOutsideTap(dialog) {
  dialog.addEventListener("click", ({ target, clientX: x, clientY: y }) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    if (target === dialog && (x < left || x > right || y < top || y > bottom)) {
      dialog.close();
    }
  });
}

export function fromTemplate(id) {
  return document.importNode(document.getElementById(id).content.firstElementChild, true);
}

export function pageData() {
  return JSON.parse(document.getElementById("data").textContent);
}

function furnish(element, classes, attributes, children) {
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("--")) {
      element.style.setProperty(name, value);
    } else {
      element.setAttribute(name, value);
    }
  }
  element.append(...children);
  return element;
}
