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

/** A name, isolated so that right-to-left text cannot reorder what stands around it. */
export function nameTag(name) {
  return html("bdi.name", { title: name }, name);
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
