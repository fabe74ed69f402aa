// The panel that tells where a number came from. It is not modal, so the next number is one click away.

import { get } from "./api.js";
import { load } from "./attempts.js";
import { element, rendered } from "./dom.js";

const panel = document.getElementById("origin");
let opener;

async function open(figure) {
  const { fact } = figure.dataset;
  const body = element("div");
  panel.lastElementChild.replaceChildren(body);
  opener?.classList.remove("explained");
  (opener = figure).classList.add("explained");
  if (!panel.open) {
    // So that Back closes the panel, and not the view under it.
    history.pushState({ hasPanel: true }, "");
    panel.show();
  }
  figure.scrollIntoView({ block: "nearest" });
  const own = figure.closest("[data-origins]")?.querySelector(`[data-origin="${fact}"]`);
  const stored = () => get(`/ui/analyses/${figure.closest("[data-analysis]").dataset.analysis}/facts/${fact}`);
  body.append(own ? own.content.cloneNode(true) : rendered(await load(body, stored)));
}

function hide() {
  if (!panel.open) return;
  panel.close();
  opener.classList.remove("explained");
  opener.focus({ preventScroll: true });
}

const close = () => (history.state?.hasPanel ? history.back() : hide());

document.addEventListener("click", ({ target }) => target.dataset?.fact && open(target));
document.addEventListener("keydown", ({ key }) => key === "Escape" && panel.open && close());
panel.querySelector("button").onclick = close;
addEventListener("popstate", hide);
