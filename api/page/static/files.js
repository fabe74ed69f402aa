import { PRICES } from "./api.js";
import { badge, element, template, terms } from "./dom.js";
import { Uploads } from "./uploads.js";
import { counted, day, exact, listed } from "./words.js";

export function showFiles(view) {
  view.append(template("files"));
  const uploads = new Uploads(view, PRICES, { card, described, complete });

  function card(series) {
    return [
      element("h2", {}, series.name, series.ptax_sides.length && badge("complete", `PTAX de ${listed(series.ptax_sides)}`)),
      element("p", {}, `${series.asset}: ${extent(series)}.`),
      ...uploads.warnings(series),
      uploads.removal("Excluir", "source", series.name, `Excluir “${series.name}”?`),
    ];
  }

  function described({ summary, column, comparison }) {
    if (!summary) return [];
    const read = terms({
      Par: summary.asset,
      "Coluna lida": column,
      Frequência: summary.frequency === "daily" ? "Diária" : "Mensal",
      Cotações: extent(summary),
      "Vale como PTAX de": listed(summary.ptax_sides),
    });
    return [element("h3", {}, "O que li, antes de salvar"), read, ...uploads.warnings(summary), comparison && ways(comparison)];
  }
}

function extent({ rows, first_date, first_close, last_date, last_close }) {
  return `${counted(rows, "cotação", "cotações")}, de ${day(first_date)} (${exact(first_close)}) a ${day(last_date)} (${exact(last_close)})`;
}

function ways({ stored, new_days, changed_days, lost_days, lost_sides, obstacle }) {
  const quotes = (count) => counted(count, "cotação", "cotações");
  const changed = changed_days && `muda o valor de ${quotes(changed_days)}`;
  const lost = [lost_days && `apaga ${quotes(lost_days)} que o arquivo não traz`, changed, lost_sides.length && `deixa de valer como PTAX de ${listed(lost_sides)}`];
  const way = (value, label, effects, properties) =>
    element("label", { className: "check" }, element("input", { type: "radio", name: "way", value, required: true, ...properties }), `${label}: ${effects}`);
  const group = element(
    "fieldset",
    { className: "ways" },
    element("legend", {}, `Já existe a série “${stored.name}”, de ${stored.asset}, com ${extent(stored)}.`),
    way("append", "Acrescentar", obstacle ?? `${listed([`ganha ${quotes(new_days)}`, changed].filter(Boolean))}.`, { disabled: Boolean(obstacle), checked: !obstacle }),
    way("replace", "Substituir", `${listed(lost.filter(Boolean)) || "nenhuma cotação se perde"}.`),
  );
  group.dataset.keepsPreview = "";
  for (const input of group.elements) Object.assign(input.dataset, { label: input.value === "append" ? "Acrescentar" : "Substituir", option: input.value });
  return group;
}

function complete(fields) {
  const way = fields.get("way");
  fields.delete("way");
  if (way) fields.set(way, "true");
  return fields;
}
