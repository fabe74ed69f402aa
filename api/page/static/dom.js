// Text enters the page only as text. The one exception, `rendered`, takes what the server escaped.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child));
  return node;
}

export function rendered(html) {
  return element("template", { innerHTML: html }).content;
}

export function template(id) {
  return document.getElementById(id).content.cloneNode(true);
}

export const badge = (kind, label) => element("span", { className: `badge ${kind}` }, label);
export const warning = (text) => element("p", { className: "warning" }, text);

// Terms with no value are left out.
export function terms(values) {
  const given = Object.entries(values).filter(([, value]) => value);
  return element("dl", {}, ...given.flatMap(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]));
}

// A value that the list lacks is added to it, so that it is never changed unseen.
export function choose(list, value, label = `${value} (não existe mais)`) {
  if (value && ![...list.options].some((option) => option.value === value)) list.append(new Option(label, value));
  list.value = value ?? "";
}

export function announce(text) {
  document.getElementById("news").textContent = text;
}

export function bringIntoView(node) {
  node.tabIndex = -1;
  node.focus({ preventScroll: true });
  node.scrollIntoView();
}
