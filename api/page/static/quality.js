import { get } from "./api.js";
import { load } from "./attempts.js";
import { element, template } from "./dom.js";
import { table } from "./tables.js";
import { STATUSES, counted, day, number } from "./words.js";

const UNITS = {
  day: ["Dia", day],
  week: ["Semana a partir de", day],
  month: ["Mês", (iso) => new Date(iso).toLocaleDateString("pt-BR", { month: "long", year: "numeric", timeZone: "UTC" })],
};

export function showQuality(view, { query }) {
  view.append(template("quality"));
  const { days } = view.querySelector("form");
  days.value = query.get("days");
  days.value ||= "30";
  days.onchange = async () => {
    history.replaceState(null, "", `#/qualidade?days=${days.value}`);
    const place = element("div");
    view.querySelector(".results").replaceChildren(place);
    place.append(...described(await load(place, () => get(`/ui/quality?days=${days.value}`)), days.value));
  };
  days.onchange();
}

const answered = ({ endings }) => endings.complete ?? 0;
// Down, so that only all of them make 100%.
const share = (summary) => `${Math.floor((100 * answered(summary)) / summary.asked)}%`;
const stars = ({ mean_rating }) => (mean_rating ? `${number(mean_rating, 1)} de 5` : "–");

function described({ whole, unit, periods }, days) {
  if (!whole.asked) return [element("p", { className: "empty" }, "Nenhuma pergunta neste período.")];
  const link = (only, count, one, many) => count && element("a", { href: `#/historico?only=${only}&days=${days}` }, `Ver ${counted(count, one, many)}`);
  const tile = (label, value, ...more) => element("div", {}, element("dt", {}, label), element("dd", {}, element("strong", {}, value), ...more));
  const missed = ["partial", "declined", "failed"].filter((status) => whole.endings[status]).map((status) => `${STATUSES[status]}: ${number(whole.endings[status])}.`);
  const [heading, named] = UNITS[unit];
  return [
    element(
      "dl",
      { className: "tiles" },
      tile(
        "Respondidas por inteiro",
        share(whole),
        element("small", {}, [`${number(answered(whole))} de ${counted(whole.asked, "pergunta", "perguntas")}.`, ...missed].join(" ")),
        link("unanswered", whole.asked - answered(whole), "pergunta sem resposta completa", "perguntas sem resposta completa"),
      ),
      tile(
        "Nota média",
        stars(whole),
        element("small", {}, `${counted(whole.ratings, "resposta avaliada", "respostas avaliadas")}.`),
        link("badly_rated", whole.badly_rated, "resposta com 1 ou 2 estrelas", "respostas com 1 ou 2 estrelas"),
      ),
    ),
    element("div", { className: "card" }, table("Período a período", [heading, "Perguntas", "Respondidas", "Nota média"], periods.map((each) => [named(each.start), number(each.asked), share(each), stars(each)]))),
  ];
}
