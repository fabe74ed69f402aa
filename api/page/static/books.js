import { BOOKS } from "./api.js";
import { element, template } from "./dom.js";
import { table } from "./tables.js";
import { Uploads } from "./uploads.js";
import { counted, day, number } from "./words.js";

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

export function showBooks(view) {
  view.append(template("books"));
  const form = view.querySelector("form");
  // The user's corrections, by the column's number.
  const corrected = new Map();
  form.addEventListener("reset", () => corrected.clear());
  form.addEventListener("input", ({ target }) => {
    if (target.name === "file" || target.name === "sheet") corrected.clear();
    if (target.dataset.place) corrected.set(target.dataset.place, target.value);
  });
  const uploads = new Uploads(view, BOOKS, { card, described, complete });

  function complete(fields) {
    for (const [place, role] of corrected) fields.append("column", `${place}=${role}`);
    return fields;
  }

  function described({ columns = [], summary, items }) {
    const read = columns.length && table("Colunas do arquivo", ["Coluna", "Lida como", "Começa com"], columns.map(choice));
    if (!summary) return [read];
    const headings = ["Linha", "Documento", "Tipo", "Data", "Vencimento", "Valor", "Liquidado"];
    return [read, table(`Li ${size(summary)}. Os primeiros:`, headings, items.map(row)), ...uploads.warnings(summary)];
  }

  function card(book) {
    const { name } = book;
    return [
      element("h2", {}, name),
      element("p", {}, `${size(book)}.`),
      ...uploads.warnings(book),
      element(
        "div",
        { className: "controls" },
        uploads.removal("Excluir", "book", name, `Excluir “${name}”? As análises que a usaram ainda poderão ser refeitas.`),
        uploads.removal("Excluir com as versões", "book", name, `Excluir “${name}” e as versões guardadas? As análises que a usaram não poderão ser refeitas.`, "?versions=true"),
      ),
    ];
  }
}

function choice(column, n) {
  const options = Object.entries(ROLES).map(([role, label]) => new Option(label, role, false, role === column.role));
  const list = element("select", { id: `column-${n}`, ariaLabel: `Coluna ${column.name}` }, ...options);
  list.dataset.place = n + 1;
  return [column.name, list, column.cells.join(" · ")];
}

const size = (book) => `${counted(book.rows, "item", "itens")}, em ${book.currencies.join(", ")}`;

const row = (item) => [
  item.line,
  item.document || item.counterparty,
  SIDES[item.side],
  item.date && day(item.date),
  item.due && day(item.due),
  `${item.currency}\u00a0${number(item.amount, 2)}`,
  number(item.settled, 2),
];
