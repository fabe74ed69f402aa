// Forms complain in Portuguese, whatever the browser's language, and name fields by their labels.

import { Problem } from "./api.js";
import { act } from "./attempts.js";

export function onSubmit(form, action) {
  const place = form.querySelector(".error");
  form.noValidate = true;
  form.addEventListener("click", (event) => event.detail > 1 && event.target.type === "submit" && event.preventDefault());
  form.onsubmit = (event) => {
    place.replaceChildren();
    const submit = () => {
      check(form);
      return action(new FormData(form));
    };
    act(form, event, submit, (message) => place.append(withLabels(message, form)));
  };
}

function check(form) {
  const field = [...form.elements].find((each) => each.willValidate && !each.validity.valid);
  if (!field) return;
  field.closest("details")?.toggleAttribute("open", true);
  field.focus();
  const isEmpty = field.validity.valueMissing && !field.validity.badInput;
  throw new Problem(isEmpty ? `Preencha ${labelOf(field)}.` : `Confira ${labelOf(field)}.`);
}

const labelOf = (field) => `“${field.dataset.label ?? field.ariaLabel ?? [...field.labels[0].childNodes].find((node) => node.data?.trim()).data.trim()}”`;

// The server names a field as its command or its API does: "--date-order", "body.condition.price.threshold".
export function withLabels(message, form) {
  return message.replace(/--as ptax|--[a-z][a-z-]*|\bbody(?:\.\w+)+/g, (mention) => {
    const name = mention.replace(/^--|^.*\.| ptax$/g, "").replaceAll("-", "_");
    const field = form.querySelector(`[name="${name}"], [data-option="${name}"]`);
    return field ? labelOf(field) : "um dos campos";
  });
}

export function filled(fields) {
  for (const [field, value] of [...fields]) if (value === "") fields.delete(field);
  return fields;
}
