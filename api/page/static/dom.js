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

export function button(label, action) {
  return element("button", { type: "button", onclick: () => action().catch(toast) }, label);
}

// Runs one submission at a time, and shows a failure in the form if it has a place for it.
export function onSubmit(form, action) {
  const place = form.querySelector(".error");
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    place?.replaceChildren();
    await action(new FormData(form)).catch((error) => (place ? place.append(error.message) : toast(error)));
    form.ariaBusy = null;
  };
}

let toastTimer;
export function toast(error) {
  if (error.name === "AbortError") return;
  const box = document.getElementById("toast");
  box.textContent = error.message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), 8000);
}

export function number(value, decimals = 0) {
  return value.toLocaleString("pt-BR", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

export const day = (iso) => iso.split("-").reverse().join("/");

export function moment(iso, timeZone = "America/Sao_Paulo") {
  return new Date(iso).toLocaleString("pt-BR", { dateStyle: "short", timeStyle: "short", timeZone });
}

export const STATUSES = {
  complete: "Completa",
  partial: "Parcial",
  declined: "Não respondida",
  failed: "Falhou",
  cancelled: "Cancelada",
};

export const badge = (kind, label) => element("span", { className: `badge ${kind}` }, label);
