// Elements. Text only ever becomes text nodes, so no name or message can turn into markup.

export const byId = (id) => document.getElementById(id);

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

/** Replace an element's children, leaving out those that are null or false. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter(Boolean));
}

export const warning = (text) => el("p", { className: "warning" }, text);
export const facts = (pairs) => pairs.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]);

export function table(headings, rows) {
  const row = (tag, cells) => el("tr", {}, ...cells.map((cell) => el(tag, {}, cell)));
  const body = el("tbody", {}, ...rows.map((cells) => row("td", cells)));
  return el("div", { className: "scrolls" }, el("table", {}, el("thead", {}, row("th", headings)), body));
}

/** A form's fields by name, less the blank ones. */
export function filledIn(form) {
  const texts = [...new FormData(form)].map(([name, value]) => [name, value.trim()]);
  return Object.fromEntries(texts.filter(([, value]) => value));
}
