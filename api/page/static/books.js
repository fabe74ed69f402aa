import { get, post, request } from "./api.js";
import { button, day, element, number, onSubmit, template, toast } from "./dom.js";
import { filled, forThePage, nameAfterFile } from "./uploads.js";

const BOOKS = "/api/v1/books";
const ROLES = {
  ignore: "Não usar",
  date: "Data",
  amount: "Valor",
  currency: "Moeda",
  document: "Documento",
  counterparty: "Contraparte",
  side: "A pagar ou a receber",
  due: "Vencimento",
  rate: "Taxa do registro",
  settled_on: "Data da liquidação",
  settled_amount: "Valor liquidado",
  settled_reais: "Valor liquidado, em reais",
  settled_rate: "Taxa da liquidação",
  balance: "Saldo em aberto",
  status: "Situação",
  payable: "Valor a pagar",
  receivable: "Valor a receber",
  target_amount: "Valor de destino",
  target_currency: "Moeda de destino",
};
const SIDES = { payable: "a pagar", receivable: "a receber" };
const FIELDS = { "--column": "“Lida como”", "--side": "“Tipo”", "--currency": "“Moeda”" };

export async function showBooks(view, _id, signal) {
  view.append(template("books"));
  const form = view.querySelector("form");
  const [preview, save] = [form.querySelector(".preview"), form.querySelector(".primary")];
  const refresh = async () => view.querySelector(".cards").replaceChildren(...(await get(BOOKS, signal)).map((book) => card(book, refresh)));
  // The user's corrections, by the column's number.
  const corrected = new Map();
  let asked = 0;

  function fields() {
    const sent = filled(new FormData(form));
    for (const [place, role] of corrected) sent.append("column", `${place}=${role}`);
    return sent;
  }

  async function read() {
    const mine = ++asked;
    save.disabled = true;
    if (!form.elements.file.files.length) return preview.replaceChildren();
    const sent = fields();
    sent.set("name", "previa");
    const found = await post(`${BOOKS}/preview`, sent).catch((error) => ({ columns: [], problem: error.message }));
    if (mine !== asked) return;
    const focused = document.activeElement.dataset.place;
    preview.replaceChildren(...described(found));
    preview.querySelector(`[data-place="${focused}"]`)?.focus();
    form.querySelector("details").open ||= /--(?!column)/.test(found.problem ?? "");
    save.disabled = Boolean(found.problem);
  }

  form.onchange = ({ target }) => {
    if (target.name === "name" || target.name === "replace") return;
    if (target.name === "file") nameAfterFile(form);
    if (target.name === "file" || target.name === "sheet") corrected.clear();
    if (target.dataset.place) corrected.set(target.dataset.place, target.value);
    read().catch(toast);
  };
  onSubmit(form, async () => {
    await post(BOOKS, fields()).catch((error) => {
      throw new Error(forThePage(error.message, FIELDS));
    });
    form.reset();
    corrected.clear();
    await Promise.all([read(), refresh()]);
    scrollTo(0, 0);
  });
  await refresh();
}

// A form's choice of book stays hidden while there is none.
export async function offerBooks(list) {
  const books = await get(BOOKS);
  list.append(...books.map((book) => new Option(book.name)));
  list.parentElement.hidden = !books.length;
}

function table(caption, headings, rows) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const body = element("tbody", {}, ...rows.map((cells) => row("td", cells)));
  const whole = element("table", {}, element("caption", {}, caption), element("thead", {}, row("th", headings)), body);
  return element("div", { className: "scroll", tabIndex: 0, role: "group", ariaLabel: caption }, whole);
}

function described({ columns, problem, summary, items }) {
  const choice = (column, n) => {
    const list = element("select", { ariaLabel: `Coluna ${column.name}` }, ...Object.entries(ROLES).map(([role, label]) => new Option(label, role, false, role === column.role)));
    list.dataset.place = n + 1;
    return [column.name, list, column.cells.join(" · ")];
  };
  const parts = columns.length ? [table("Colunas do arquivo", ["Coluna", "Lida como", "Começa com"], columns.map(choice))] : [];
  if (problem) return [...parts, element("p", { className: "problem", role: "alert" }, forThePage(problem, FIELDS))];
  const rows = items.map((item) => [
    item.line,
    item.document || item.counterparty,
    SIDES[item.side],
    item.date && day(item.date),
    item.due && day(item.due),
    `${item.currency}\u00a0${number(item.amount, 2)}`,
    number(item.settled, 2),
  ]);
  const headings = ["Linha", "Documento", "Tipo", "Data", "Vencimento", "Valor", "Liquidado"];
  return [...parts, table(`Li ${size(summary)}. Os primeiros:`, headings, rows), ...warnings(summary)];
}

const size = (book) => `${number(book.rows)} ${book.rows > 1 ? "itens" : "item"}, em ${book.currencies.join(", ")}`;
const warnings = (book) => book.warnings.map((text) => element("p", { className: "warning" }, `Aviso: ${forThePage(text, FIELDS)}`));

function card(book, refresh) {
  const remove = (question, query) => async () => confirm(question) && request("DELETE", `${BOOKS}/${encodeURIComponent(book.name)}${query}`).then(refresh);
  return element(
    "li",
    { className: "card" },
    element("h2", {}, book.name),
    element("p", {}, `${size(book)}.`),
    ...warnings(book),
    element(
      "div",
      { className: "controls" },
      button("Excluir", remove(`Excluir “${book.name}”? As análises que a usaram ainda poderão ser refeitas.`, "")),
      button("Excluir com as versões", remove(`Excluir “${book.name}” e as versões guardadas? As análises que a usaram não poderão ser refeitas.`, "?versions=true")),
    ),
  );
}
