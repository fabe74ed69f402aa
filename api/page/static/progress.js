import { ANALYSES, get, offline, post } from "./api.js";
import { button, load, onClick } from "./attempts.js";
import { element, rendered, template } from "./dom.js";
import { onSubmit } from "./forms.js";
import { counted } from "./words.js";

const PHASES = {
  planning: "Planejando análise...",
  executing: "Executando...",
  verifying: "Verificando qualidade...",
  improving: "Melhorando resultado...",
  replanning: "Replanejando...",
  paused: "Em pausa.",
};
const OUTCOMES = { success: "feita", partial: "feita em parte", error: "falhou", skipped: "não rodou" };
// The server sends something every five seconds.
const SILENCE_MS = 16000;

// Shows a turn's progress in `place`, through any loss of the connection, and resolves when it ends.
export async function follow(place, turn, conversation, signal) {
  const card = new Card(place, turn, conversation);
  conversation.addEventListener("change", () => card.showWait(), { signal });
  await load(place, (underWay) => listen(turn.id, card, underWay, signal), { quietly: true });
  conversation.update(turn, { is_open: false, is_paused: false });
}

// Each connection tells the run from its start.
function listen(id, card, underWay, signal) {
  return new Promise((resolve, reject) => {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ui/runs/${id}`);
    let silence, hasBegun;
    const close = () => {
      clearTimeout(silence);
      socket.onclose = socket.onmessage = null;
      socket.close();
    };
    const lose = () => {
      close();
      // A socket doesn't say why it was refused, and this finds out if the session has ended.
      get("/ui/state").catch(() => {});
      reject(offline());
    };
    const watch = () => {
      clearTimeout(silence);
      silence = setTimeout(lose, SILENCE_MS);
    };
    signal.addEventListener("abort", close);
    socket.onclose = lose;
    socket.onopen = underWay;
    socket.onmessage = ({ data }) => {
      watch();
      const message = JSON.parse(data);
      if (message.phase === "ended") return resolve(close());
      if (!message.phase) return;
      if (!hasBegun) card.clear();
      hasBegun = true;
      card.show(message);
    };
    watch();
  });
}

class Card {
  constructor(place, turn, conversation) {
    place.replaceChildren(template("progress"));
    const [phases, typing, form] = [".phases", ".typing", "form"].map((part) => place.querySelector(part));
    Object.assign(this, { turn, conversation, phases, typing, form, isWaiting: true });
    const isAgents = turn.id.startsWith("run_");
    const address = `${isAgents ? "/ui/turns" : ANALYSES}/${turn.id}`;
    for (const control of form.querySelectorAll("[data-of-analysis]")) control.hidden = isAgents;
    onClick(form.pause, () => post(`${address}/${turn.is_paused ? "resume" : "pause"}`));
    onClick(form.cancel, async () => {
      await post(`${address}/cancel`);
      form.cancel.textContent = "Cancelando...";
    });
    onSubmit(form, async (fields) => {
      await post(`${address}/feedback`, { message: fields.get("message") });
      form.before(element("p", { className: "hint" }, `Comentário enviado: ${fields.get("message")}`));
      form.reset();
    });
    this.showWait();
  }

  showWait() {
    if (!this.isWaiting) return;
    const ahead = this.conversation.ahead(this.turn);
    const line = element("li", {}, ahead ? "Na fila, até a pergunta anterior terminar..." : "Na fila...");
    if (ahead?.is_paused) {
      line.className = "paused";
      line.replaceChildren("Na fila: uma pergunta anterior está em pausa. ", button("Retomar a anterior", () => post(`${ANALYSES}/${ahead.id}/resume`)));
    }
    this.phases.replaceChildren(line);
  }

  clear() {
    Object.assign(this, { isWaiting: false, current: null });
    this.phases.replaceChildren();
    this.typing.replaceChildren();
  }

  show({ phase, data }) {
    const { phases, turn } = this;
    if (phase === "text") return this.typing.replaceChildren(rendered(data.html));
    if (phase === "step_complete") return tick(phases, data.step);
    // A step kept from an earlier plan is not run, or announced, again.
    if (phase === "verifying") for (const step of phases.querySelectorAll(".steps li:not([class])")) step.className = "success";
    phases.querySelector(".paused")?.remove();
    this.conversation.update(turn, { is_paused: phase === "paused" });
    this.form.pause.textContent = turn.is_paused ? "Retomar" : "Pausar";
    // A resumed run announces again the phase that it was in.
    if (!turn.is_paused && this.current === (this.current = JSON.stringify({ phase, data }))) return;
    phases.append(line(phase, data));
  }
}

function line(phase, { plan, issues, name }) {
  const item = element("li", { className: phase }, PHASES[phase] ?? `Respondendo: ${name}...`);
  if (issues?.length) item.append(element("small", {}, issues.join(" ")));
  if (plan) {
    const steps = plan.steps.map((step) => element("li", { value: step.id }, step.description));
    item.append(` ${counted(steps.length, "etapa", "etapas")}`, element("ul", { className: "steps" }, ...steps));
  }
  return item;
}

function tick(phases, { id, status }) {
  const step = [...phases.querySelectorAll(".steps li")].findLast((item) => item.value === id);
  if (!step || step.className) return;
  step.className = status;
  step.append(element("span", { className: "unseen" }, `: ${OUTCOMES[status]}`));
}
