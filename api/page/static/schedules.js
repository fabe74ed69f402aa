import { ANALYSES, Problem, SCHEDULES, get, post, remove } from "./api.js";
import { button, load } from "./attempts.js";
import { announce, badge, bringIntoView, element, template, terms, warning } from "./dom.js";
import { showScheduleForm } from "./schedule-form.js";
import { inWords } from "./timing.js";
import { STATUSES, listed, moment } from "./words.js";

const BUSY_MS = 700;
const IDLE_MS = 20000;
const OUTCOMES = {
  ...STATUSES,
  running: "em andamento",
  not_met: "condição não atingida",
  still_met: "a condição segue atingida",
  no_data: "sem dados",
  missed: "horário perdido",
};

export async function showSchedules(view, { query, signal }) {
  view.append(template("schedules"));
  const form = view.querySelector("form");
  const [edited, proposed] = ["editar", "proposta"].map((name) => query.get(name) && encodeURIComponent(query.get(name)));
  if (!edited && !proposed) {
    const list = new List(view.querySelector(".cards"), signal);
    showScheduleForm(form, null, (saved) => list.showSaved(saved.id));
    return query.has("salvo") ? list.showSaved(query.get("salvo")) : list.refresh();
  }
  form.querySelector("h2").textContent = edited ? "Editar agendamento" : "Confira e confirme";
  form.querySelector(".primary").textContent = edited ? "Salvar" : "Agendar";
  form.querySelector(".back").hidden = false;
  const initial = await load(form, () => (edited ? get(`${SCHEDULES}/${edited}`) : proposalOf(proposed)));
  // In place of this address, so that Back doesn't offer to save it again.
  showScheduleForm(form, initial, (saved) => location.replace(`#/agendamentos?salvo=${saved.id}`));
}

async function proposalOf(id) {
  const { answer } = await get(`${ANALYSES}/${id}`);
  if (!answer?.proposal) throw new Problem("Essa resposta não propõe um agendamento.");
  return answer.proposal;
}

// Keeps itself up to date, and more often while a schedule is running.
class List {
  cards = new Map();
  // By id, the last run that a schedule had when it was told to run.
  triggered = new Map();
  refreshes = 0;

  constructor(node, signal) {
    this.node = node;
    signal.addEventListener("abort", () => clearTimeout(this.timer));
  }

  async refresh() {
    const mine = ++this.refreshes;
    clearTimeout(this.timer);
    const all = await load(this.node.parentElement, () => (mine === this.refreshes ? everySchedule() : []), { quietly: mine > 1 });
    if (mine !== this.refreshes || !this.node.isConnected) return;
    for (const [id, { node }] of this.cards) if (!all.some((each) => each.id === id)) node.remove();
    const running = all.toReversed().filter((schedule) => this.update(schedule));
    this.timer = setTimeout(() => this.refresh(), running.length ? BUSY_MS : IDLE_MS);
  }

  // Returns whether it is running.
  update(schedule) {
    const { id, last_run, is_firing } = schedule;
    if (this.triggered.has(id) && this.triggered.get(id) !== last_run?.scheduled_at) this.triggered.delete(id);
    const isRunning = is_firing || this.triggered.has(id);
    const [old, state] = [this.cards.get(id), JSON.stringify([schedule, isRunning])];
    if (old?.state === state) return isRunning;
    const node = this.card(schedule, isRunning);
    const controls = (card) => [...card.querySelectorAll("button, a")];
    const focused = old ? controls(old.node).indexOf(document.activeElement) : -1;
    if (old) old.node.replaceWith(node);
    else this.node.prepend(node);
    controls(node)[focused]?.focus();
    if (old?.isRunning && !isRunning && last_run) announce(`${schedule.name}: ${OUTCOMES[last_run.outcome]}`);
    this.cards.set(id, { node, state, isRunning });
    return isRunning;
  }

  async showSaved(id) {
    await this.refresh();
    if (this.cards.has(id)) bringIntoView(this.cards.get(id).node);
  }

  card(schedule, isRunning) {
    const { id, name, paused, timezone, last_run: last, condition_state: reading, undelivered } = schedule;
    const send = (action) => post(`${SCHEDULES}/${id}/${action}`).then(() => this.refresh());
    const trigger = button(isRunning ? "Rodando..." : "Rodar agora", async () => {
      if (isRunning) return;
      await post(`${SCHEDULES}/${id}/trigger`);
      this.triggered.set(id, last?.scheduled_at);
      await this.refresh();
    });
    trigger.ariaDisabled = String(isRunning);
    const outcome = last && `${moment(last.scheduled_at, timezone)}: ${OUTCOMES[last.outcome].toLowerCase()}`;
    const failures = (schedule.last_analysis?.deliveries ?? []).map((delivery) => delivery.error).filter(Boolean);
    const owed = undelivered.length && !isRunning ? [`O aviso ainda não chegou a ${listed(undelivered)}. Tento de novo a cada disparo.`] : [];
    return element(
      "li",
      { className: "card" },
      element("h2", {}, name, schedule.condition && alertBadge(reading), paused && badge("partial", "Pausado")),
      element("p", {}, schedule.question),
      terms({
        Quando: inWords(schedule) + (timezone === "America/Sao_Paulo" ? "" : ` (${timezone})`),
        Fonte: schedule.source,
        Planilha: schedule.book,
        Condição: schedule.condition_text,
        "Última leitura": reading?.text,
        Próxima: schedule.next_runs[0] && moment(schedule.next_runs[0], timezone),
        Última: last?.analysis_id ? element("a", { href: `#/analise/${last.analysis_id}` }, outcome) : outcome,
        "Avisa em": schedule.channels.join(", ") || "Nenhum canal",
      }),
      ...[...failures, ...owed, ...schedule.notes].map(warning),
      element(
        "div",
        { className: "controls" },
        trigger,
        paused ? button("Retomar", () => send("resume")) : button("Pausar", () => send("pause")),
        element("a", { className: "button", href: `#/agendamentos?editar=${id}` }, "Editar"),
        button("Excluir", async () => confirm(`Excluir “${name}”?`) && remove(`${SCHEDULES}/${id}`).then(() => this.refresh())),
        element("a", { href: `#/historico?schedule=${id}` }, "Ver resultados"),
      ),
    );
  }
}

function alertBadge(reading) {
  if (!reading) return badge("", "Alerta a conferir");
  if (reading.met === null) return badge("partial", "Sem dados");
  return reading.met ? badge("complete", "Condição atingida") : badge("", "Condição não atingida");
}

async function everySchedule() {
  const all = [];
  for (let page = { next: "" }; page.next !== null; all.push(...page.items)) {
    page = await get(`${SCHEDULES}?limit=100${page.next && `&cursor=${page.next}`}`);
  }
  return all;
}
