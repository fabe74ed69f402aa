import { ANALYSES, get } from "./api.js";
import { STATUSES, badge, element, moment, template, toast } from "./dom.js";

const TYPING_MS = 200;

export async function showHistory(view, schedule, signal) {
  view.append(template("history"));
  const [form, rows, empty, more] = ["form", ".rows", ".empty", ".more"].map((part) => view.querySelector(part));
  let latest, timer;

  async function load(cursor) {
    const query = (latest = new URLSearchParams({ q: form.q.value }));
    if (cursor) query.set("cursor", cursor);
    if (schedule) query.set("schedule_id", schedule);
    const page = await get(`${ANALYSES}?${query}`, signal);
    if (query !== latest) return;
    if (!cursor) rows.replaceChildren();
    rows.append(...page.items.map(row));
    empty.textContent = rows.children.length ? "" : "Nenhuma análise encontrada.";
    more.hidden = !page.next;
    more.onclick = () => load(page.next).catch(toast);
  }

  form.onsubmit = (event) => event.preventDefault();
  form.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => load().catch(toast), TYPING_MS);
  };
  await load();
}

function row({ id, question, status, thread_id, schedule_id, created_at, rating }) {
  const href = thread_id ? `#/conversa/${encodeURIComponent(thread_id)}` : `#/analise/${id}`;
  const about = [moment(created_at), schedule_id && "agendada", rating && `${rating} de 5 estrelas`];
  const text = element("span", {}, question, element("small", {}, about.filter(Boolean).join(" · ")));
  return element("li", {}, element("a", { href }, text, badge(status, STATUSES[status] ?? "Em andamento")));
}
