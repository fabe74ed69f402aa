import { getText } from "./api.js";
import { STATUSES, element, number, template } from "./dom.js";

export async function showQuality(view) {
  view.append(template("quality"));
  const samples = [...(await getText("/metrics")).matchAll(/^forex_advisor_(\w+)(?:\{\w+="(.*)"\})? (\S+)$/gm)];
  const total = (metric, wanted) =>
    samples.reduce((sum, [, name, label, value]) => sum + (name === metric && (!wanted || label === wanted) ? Number(value) : 0), 0);
  const ratio = (part, whole, decimals, unit) => (whole ? number(part / whole, decimals) + unit : "–");
  const approval = (metric) => ratio(100 * total(metric), total("reviewed_total"), 0, "%");
  const stars = [5, 4, 3, 2, 1];

  const tiles = {
    Análises: number(total("runs_total")),
    "Aprovadas no primeiro rascunho": approval("approved_first_total"),
    "Aprovadas em até três": approval("approved_within_three_total"),
    "Duração média": ratio(total("duration_seconds_sum"), total("duration_seconds_count"), 1, " s"),
    "Rascunhos barrados por número": number(total("gate_failures_total", "grounding")),
    "Rascunhos barrados por conselho": number(total("gate_failures_total", "compliance")),
    Tokens: number(total("tokens_total")),
    "Custo estimado": `US$ ${number(total("cost_usd_total"), 2)}`,
  };
  view.querySelector(".tiles").append(...Object.entries(tiles).map(([label, value]) => entry(label, value)));
  bars(view.querySelector("#endings"), Object.entries(STATUSES).map(([status, label]) => [label, total("runs_total", status)]));
  bars(view.querySelector("#ratings"), stars.map((n) => [`${n} ${n > 1 ? "estrelas" : "estrela"}`, total("ratings", String(n))]));
}

const entry = (label, ...content) => element("div", {}, element("dt", {}, label), element("dd", {}, ...content));

function bars(list, counts) {
  const max = Math.max(1, ...counts.map(([, count]) => count));
  list.append(...counts.map(([label, value]) => entry(label, element("progress", { max, value, ariaHidden: "true" }), number(value))));
}
