// The page's scripts are joined into one module, in the order that page.py lists them.
// A user's text enters the page through `append` alone, which never reads it as markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const count = (n) => n.toLocaleString("en");
const alphabetical = new Intl.Collator("en", { numeric: true }).compare;

/** Set attributes, where a function is a listener, and add the children that are not empty. */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A variable's name, whose script cannot change the direction of the text around it. */
const named = (node) => html("bdi", {}, data.names[node]);
