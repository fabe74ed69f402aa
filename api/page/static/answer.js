import { ANALYSES, get, post, remove } from "./api.js";
import { load, onClick } from "./attempts.js";
import { drawChart } from "./charts.js";
import { announce, rendered } from "./dom.js";
import "./origin.js";
import { fit } from "./tables.js";

export async function showAnswer(place, id, onRemoved) {
  place.replaceChildren(rendered(await load(place, () => get(`/ui/answers/${id}`))));
  announce(place.querySelector(".verdict strong").textContent);
  const address = `${ANALYSES}/${place.firstElementChild.dataset.analysis}`;
  const stars = [...place.querySelectorAll("[data-stars]")];
  for (const star of stars) {
    onClick(star, async () => {
      await post(`${address}/rating`, { stars: Number(star.dataset.stars) });
      for (const each of stars) each.ariaPressed = String(each === star);
    });
  }
  for (const rerun of place.querySelectorAll("[data-rerun]")) {
    onClick(rerun, async () => (location.hash = `#/analise/${(await post(`${address}/rerun`)).id}`));
  }
  for (const control of place.querySelectorAll("[data-remove]")) {
    onClick(control, async () => confirm("Excluir esta pergunta e a resposta? Isso não pode ser desfeito.") && remove(address).then(onRemoved));
  }
  place.querySelectorAll(".scroll").forEach(fit);
  place.querySelectorAll(".chart").forEach(drawChart);
}
