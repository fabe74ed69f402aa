import { get, post, request } from "./api.js";
import { button, day, element, number, onSubmit, template } from "./dom.js";

const PRICES = "/api/v1/prices";
// The reader's messages name the options of its command.
const FIELDS = {
  "--date-order": "“Ordem das datas”",
  "--decimal": "“Marca decimal”",
  "--column": "“Coluna”",
  "--sheet": "“Aba”",
  "--replace": "“Substituir”",
  "--asset": "“Par”",
  "--side": "“Lado da PTAX”",
  "--as ptax": "“Usar como PTAX”",
};
const forThePage = (text) => text.replace(/--as ptax|--[a-z-]+/g, (flag) => FIELDS[flag] ?? flag);

export async function showFiles(view, _id, signal) {
  view.append(template("files"));
  const form = view.querySelector("form");
  const { file, name } = form.elements;
  const refresh = async () => view.querySelector(".cards").replaceChildren(...(await get(PRICES, signal)).map((series) => card(series, refresh)));

  file.onchange = () => (name.value ||= file.files[0]?.name.replace(/\.\w+$/, "").match(/[\p{L}\d]+/gu)?.join("-").slice(0, 64) ?? "");
  onSubmit(form, async (fields) => {
    for (const [field, value] of [...fields]) if (value === "") fields.delete(field);
    await post(PRICES, fields).catch((error) => {
      form.querySelector("details").open ||= /--(?!replace)/.test(error.message);
      throw new Error(forThePage(error.message));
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
    ...series.warnings.map((warning) => element("p", { className: "warning" }, `Aviso: ${forThePage(warning)}`)),
    button("Excluir", remove),
  );
}
