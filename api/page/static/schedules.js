import { get, post, request } from "./api.js";
import { offerBooks } from "./books.js";
import { STATUSES, badge, button, element, moment, onSubmit, template } from "./dom.js";

const SCHEDULES = "/api/v1/schedules";
const HOURLY = "hourly";
const BUSINESS_DAYS = ["first", "last"];
// By the last three fields of a cron, or by the business day.
const DAYS = {
  "* * 1-5": "Dias úteis",
  "* * *": "Todos os dias",
  "* * 1": "Às segundas",
  "* * 2": "Às terças",
  "* * 3": "Às quartas",
  "* * 4": "Às quintas",
  "* * 5": "Às sextas",
  "1 * *": "No dia 1º de cada mês",
  first: "No primeiro dia útil de cada mês",
  last: "No último dia útil de cada mês",
  [HOURLY]: "Dias úteis, de hora em hora, das 9h às 18h",
};
const HOURLY_CRON = "0 9-18 * * 1-5";
const OUTCOMES = {
  ...STATUSES,
  running: "em andamento",
  not_met: "condição não atingida",
  still_met: "condição já avisada",
  no_data: "sem dados",
  missed: "horário perdido",
};

export async function showSchedules(view, _id, signal) {
  view.append(template("schedules"));
  const form = view.querySelector("form");
  const { days, time, condition } = form.elements;

  async function refresh() {
    const all = [];
    for (let page = { next: "" }; page.next !== null; all.push(...page.items)) {
      page = await get(`${SCHEDULES}?limit=100${page.next && `&cursor=${page.next}`}`, signal);
    }
    const list = view.querySelector(".cards");
    const controls = () => [...list.querySelectorAll("button")];
    const focused = controls().indexOf(document.activeElement);
    list.replaceChildren(...all.map((schedule) => card(schedule, refresh)));
    controls()[focused]?.focus();
  }

  days.append(...Object.entries(DAYS).map(([cron, label]) => new Option(label, cron)));
  form.onchange = () => {
    time.disabled = days.value === HOURLY;
    for (const label of form.querySelectorAll("[data-alert]")) label.hidden = label.control.disabled = !condition.value;
  };
  onSubmit(form, async (fields) => {
    await post(SCHEDULES, definition(fields));
    form.reset();
    form.onchange();
    await refresh();
    scrollTo(0, 0);
  });
  const { items } = await get("/api/v1/channels", signal);
  const choice = (value) => element("label", { className: "check" }, element("input", { type: "checkbox", name: "channels", value }), value);
  const none = element("p", { className: "hint" }, "Nenhum canal de aviso foi configurado. Os resultados ficam no histórico.");
  form.querySelector("fieldset").append(...(items.length ? items.map(choice) : [none]));
  await Promise.all([refresh(), offerBooks(form.elements.book)]);
}

function definition(fields) {
  const [hour, minute] = (fields.get("time") ?? "").split(":").map(Number);
  const [kind, direction] = fields.get("condition").split(" ");
  const days = fields.get("days");
  const business_day = BUSINESS_DAYS.includes(days) ? days : null;
  return {
    name: fields.get("name"),
    question: fields.get("question"),
    cron: days === HOURLY ? HOURLY_CRON : `${minute} ${hour} ${business_day ? "* * *" : days}`,
    business_day,
    book: fields.get("book") || null,
    channels: fields.getAll("channels"),
    condition: kind
      ? { kind, direction, asset: fields.get("asset"), threshold: Number(fields.get("threshold").replace(",", ".")) }
      : null,
  };
}

function inWords({ cron, business_day }) {
  const [, minute, hour, rest] = cron.match(/^(\d+) (\d+) (.+)$/) ?? [];
  const days = rest === "* * *" && business_day ? business_day : rest;
  if (cron === HOURLY_CRON) return DAYS[HOURLY];
  return DAYS[days] ? `${DAYS[days]} às ${hour}h${Number(minute) ? minute.padStart(2, "0") : ""}` : [`Cron ${cron}`, DAYS[business_day]].filter(Boolean).join(". ");
}

function card(schedule, refresh) {
  const { id, name, paused, timezone, last_run: last } = schedule;
  const act = (action) => () => post(`${SCHEDULES}/${id}/${action}`).then(refresh);
  const remove = async () => confirm(`Excluir “${name}”?`) && request("DELETE", `${SCHEDULES}/${id}`).then(refresh);
  const failures = (schedule.last_analysis?.deliveries ?? []).filter((delivery) => delivery.error);
  const facts = {
    Quando: inWords(schedule) + (timezone === "America/Sao_Paulo" ? "" : ` (${timezone})`),
    Planilha: schedule.book,
    Condição: schedule.condition_text,
    "Última leitura": schedule.condition_state?.text,
    Próxima: schedule.next_runs[0] && moment(schedule.next_runs[0], timezone),
    Última: last && `${moment(last.scheduled_at, timezone)}: ${OUTCOMES[last.outcome].toLowerCase()}`,
    "Avisa em": schedule.channels.join(", "),
    "Aviso não entregue": failures.map(({ channel, error }) => `${channel}: ${error}`).join("; "),
  };
  const lines = Object.entries(facts).filter(([, value]) => value);
  return element(
    "li",
    { className: "card" },
    element("h2", {}, name, schedule.condition && badge("", "Alerta"), paused && badge("partial", "Pausado")),
    element("p", {}, schedule.question),
    element("dl", {}, ...lines.flatMap(([term, value]) => [element("dt", {}, term), element("dd", {}, value)])),
    element(
      "div",
      { className: "controls" },
      button("Rodar agora", act("trigger")),
      paused ? button("Retomar", act("resume")) : button("Pausar", act("pause")),
      button("Excluir", remove),
      element("a", { href: `#/historico/${id}` }, "Ver resultados"),
    ),
  );
}
