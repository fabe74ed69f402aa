// The page's one way to show waiting, failure and retry: `load` for what it reads, `act` for what it changes.

import { Problem } from "./api.js";
import { element } from "./dom.js";

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 4000;

export function explained(error) {
  if (error instanceof Problem) return error.message;
  console.error(error);
  return "Algo falhou nesta página.";
}

// Tries until it works, under a notice in `place`, and gives up only if that leaves the page.
// A long attempt calls its argument once it is under way.
export async function load(place, attempt, { quietly = false } = {}) {
  const notice = element("p", { className: "notice loading", role: "status", hidden: quietly }, "Carregando...");
  let wait = FIRST_WAIT_MS;
  const underWay = () => {
    notice.remove();
    wait = FIRST_WAIT_MS;
  };
  place.append(notice);
  do {
    try {
      const result = await attempt(underWay);
      notice.remove();
      return result;
    } catch (error) {
      const { promise, resolve } = Promise.withResolvers();
      const text = explained(error) + (error.passes ? " Sigo tentando." : "");
      // The same notice stays as it is, or a screen reader would repeat it.
      if (notice.firstChild.textContent !== text) notice.replaceChildren(text, element("button", { type: "button" }, "Tentar de novo"));
      Object.assign(notice, { className: "notice failed", hidden: false });
      notice.lastChild.onclick = resolve;
      if (!notice.isConnected) place.append(notice);
      if (error.passes) setTimeout(resolve, (wait = Math.min(2 * wait, LONGEST_WAIT_MS)));
      await promise;
    }
  } while (place.isConnected);
  return new Promise(() => {});
}

// One at a time for each control, and not for the second click of a double one. It is never repeated unasked.
export async function act(control, event, action, report = toast) {
  event.preventDefault();
  if (control.ariaBusy || event.detail > 1) return;
  control.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    report(explained(error));
  } finally {
    control.ariaBusy = null;
  }
}

export function onClick(control, action) {
  control.onclick = (event) => act(control, event, action);
  return control;
}

export const button = (label, action) => onClick(element("button", { type: "button" }, label), action);

let toastTimer;
function toast(message) {
  const box = document.getElementById("toast");
  box.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), 8000);
}
