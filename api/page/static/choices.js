import { BOOKS, PRICES, get } from "./api.js";

const SOURCES = { "": "Automática", ptax: "PTAX (Banco Central)", ecb: "Banco Central Europeu", yahoo: "Yahoo Finance" };

// Fills a form's lists of sources and books. That of books stays hidden while there is none.
export async function offerData({ elements: { source, book } }) {
  const [files, books] = await Promise.all([get(PRICES), get(BOOKS)]);
  source.replaceChildren(
    ...Object.entries(SOURCES).map(([name, label]) => new Option(label, name)),
    ...files.map(({ name }) => new Option(`Arquivo ${name}`, name)),
  );
  book.replaceChildren(new Option("Automática", ""), ...books.map(({ name }) => new Option(name)));
  book.parentElement.hidden = !books.length;
}
