import { get } from "./api.js";
import { load } from "./attempts.js";
import { badge, element, template } from "./dom.js";
import { STATUSES, moment } from "./words.js";

const TYPING_MS = 200;
const KINDS = { rerun: "Refeita", chat: "Conversa livre", proposal: "Agendamento proposto" };

// The search and the filters live in the address, so Back and a reload keep them.
export function showHistory(view, { query, signal }) {
  view.append(template("history"));
  const [form, results, scope] = ["form", ".results", ".scope"].map((part) => view.querySelector(part));
  let timer;
  for (const field of form.elements) field.value = query.get(field.name) ?? "";
  scope.hidden = !query.has("schedule");

  function search() {
    const rows = element("ul", { className: "rows" });
    const place = element("div", {}, rows);
    results.replaceChildren(place);
    rows.onclick = () => history.replaceState({ rows: rows.children.length, scrollY }, "");
    showPage(place, rows, query);
  }

  form.onsubmit = (event) => event.preventDefault();
  form.oninput = ({ target: { name, value } }) => {
    if (value) query.set(name, value);
    else query.delete(name);
    history.replaceState(null, "", `#/historico?${query}`);
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_MS);
  };
  signal.onabort = () => clearTimeout(timer);
  search();
}

async function showPage(place, rows, query, before) {
  const { items, has_more } = await load(place, () => get(`/ui/history?${new URLSearchParams([...query, ...(before ? [["before", before]] : [])])}`));
  rows.append(...items.map(row));
  // Back returns to the row that was opened.
  const left = history.state ?? {};
  if (has_more && left.rows > rows.children.length) return showPage(place, rows, query, items.at(-1).created_at);
  if (left.rows) scrollTo(0, left.scrollY);
  else if (before) rows.children[rows.children.length - items.length]?.firstChild.focus();
  if (!rows.firstChild) place.append(element("p", { className: "empty", role: "status" }, "Nada encontrado."));
  if (!has_more) return;
  const more = place.appendChild(element("button", { type: "button" }, "Mostrar mais"));
  more.onclick = () => {
    more.remove();
    history.replaceState(null, "");
    showPage(place, rows, query, items.at(-1).created_at);
  };
}

function row({ id, question, status, kind, opening, schedule_id, created_at, rating }) {
  const about = [moment(created_at), schedule_id && "agendada", rating && `${rating} de 5 estrelas`];
  const context = opening && element("small", { className: "context" }, `Na conversa “${opening}”`);
  const text = element("span", {}, question, context, element("small", {}, about.filter(Boolean).join(" · ")));
  const isPlain = kind === "proposal" || (kind === "chat" && status === "complete");
  const badges = element("span", { className: "badges" }, KINDS[kind] && badge("", KINDS[kind]), !isPlain && badge(status, STATUSES[status] ?? "Em andamento"));
  return element("li", {}, element("a", { href: `#/analise/${id}` }, text, badges));
}
