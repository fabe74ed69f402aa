import { get, post, request } from "./api.js";
import { button, day, element, number, onSubmit, template } from "./dom.js";
import { filled, forThePage, nameAfterFile } from "./uploads.js";

const PRICES = "/api/v1/prices";
const FIELDS = { "--column": "“Coluna”", "--asset": "“Par”", "--side": "“Lado da PTAX”", "--as ptax": "“Usar como PTAX”" };

export async function showFiles(view, _id, signal) {
  view.append(template("files"));
  const form = view.querySelector("form");
  const refresh = async () => view.querySelector(".cards").replaceChildren(...(await get(PRICES, signal)).map((series) => card(series, refresh)));

  form.elements.file.onchange = () => nameAfterFile(form);
  onSubmit(form, async (fields) => {
    await post(PRICES, filled(fields)).catch((error) => {
      form.querySelector("details").open ||= /--(?!replace)/.test(error.message);
      throw new Error(forThePage(error.message, FIELDS));
    });
    form.reset();
    await refresh();
  });
  await refresh();
}

function card(series, refresh) {
  const quote = (date, close) => `${day(date)} (${close.toLocaleString("pt-BR", { maximumSignificantDigits: 7 })})`;
  const remove = async () => confirm(`Excluir “${series.name}”?`) && request("DELETE", `${PRICES}/${encodeURIComponent(series.name)}`).then(refresh);
  const span = `de ${quote(series.first_date, series.first_close)} a ${quote(series.last_date, series.last_close)}`;
  const sides = series.ptax_sides.join(" e ");
  return element(
    "li",
    { className: "card" },
    element("h2", {}, series.name, ...(sides ? [element("span", { className: "badge complete" }, `PTAX de ${sides}`)] : [])),
    element("p", {}, `${series.asset}: ${number(series.rows)} ${series.rows > 1 ? "cotações" : "cotação"}, ${span}.`),
    ...series.warnings.map((warning) => element("p", { className: "warning" }, `Aviso: ${forThePage(warning, FIELDS)}`)),
    button("Excluir", remove),
  );
}
