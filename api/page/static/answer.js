import { ANALYSES, getText, post } from "./api.js";
import { drawChart } from "./charts.js";
import { rendered, toast } from "./dom.js";

const origin = document.getElementById("origin");
origin.querySelector("button").onclick = () => origin.close();
origin.onclick = (event) => event.target === origin && origin.close();

export async function showAnswer(place, id) {
  place.replaceChildren(rendered(await getText(`/ui/analyses/${id}`)));
  document.getElementById("news").textContent = place.querySelector(".verdict strong").textContent;
  place.onclick = ({ target }) => act(target, id).catch(toast);
  for (const chart of place.querySelectorAll(".chart")) drawChart(chart).catch(toast);
}

async function act(target, id) {
  const { fact, stars, rerun } = target.dataset;
  if (fact) {
    const body = origin.lastElementChild;
    body.replaceChildren(rendered(await getText(`/ui/analyses/${id}/facts/${fact}`)));
    origin.showModal();
    body.scrollTop = 0;
  } else if (stars) {
    await post(`${ANALYSES}/${id}/rating`, { stars: Number(stars) });
    for (const star of target.parentElement.children) star.ariaPressed = String(star === target);
  } else if (rerun !== undefined) {
    location.hash = `#/analise/${(await post(`${ANALYSES}/${id}/rerun`)).id}`;
  }
}
