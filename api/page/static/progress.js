import { ANALYSES, post } from "./api.js";
import { element, onSubmit, template, toast } from "./dom.js";

const PHASES = {
  planning: "Planejando análise...",
  executing: "Executando...",
  verifying: "Verificando qualidade...",
  improving: "Melhorando resultado...",
  replanning: "Replanejando...",
  paused: "Em pausa.",
};
const OUTCOMES = { success: "feita", partial: "feita em parte", error: "falhou", skipped: "não rodou" };
const RECONNECT_MS = 2000;

// Shows a run's progress in `place`, and resolves when the run ends.
export function follow(place, id, signal) {
  place.replaceChildren(template("progress"));
  const phases = place.querySelector(".phases");
  const form = place.querySelector("form");
  const send = (action, body) => post(`${ANALYSES}/${id}/${action}`, body);
  let seen = 0;
  let isPaused = false;
  let current;

  form.pause.onclick = () => send(isPaused ? "resume" : "pause").catch(toast);
  form.cancel.onclick = () => send("cancel").then(() => (form.cancel.textContent = "Cancelando..."), toast);
  onSubmit(form, async (fields) => {
    await send("feedback", { message: fields.get("message") });
    form.before(element("p", { className: "hint" }, `Comentário enviado: ${fields.get("message")}`));
    form.reset();
  });

  function show({ phase, data }) {
    if (!seen) phases.replaceChildren();
    if (phase === "step_complete") return tick(phases, data.step);
    // A step kept from an earlier plan is not run, or announced, again.
    if (phase === "verifying") for (const step of phases.querySelectorAll(".steps li:not([class])")) step.className = "success";
    if (isPaused) phases.lastElementChild.remove();
    isPaused = phase === "paused";
    form.pause.textContent = isPaused ? "Retomar" : "Pausar";
    // A resumed run announces again the phase that it was in.
    if (!isPaused && current === (current = JSON.stringify({ phase, data }))) return;
    phases.append(line(phase, data));
  }

  return new Promise((resolve) => {
    function connect() {
      if (signal.aborted) return;
      const events = new EventSource(`${ANALYSES}/${id}/events`);
      signal.addEventListener("abort", () => events.close());
      events.onmessage = ({ data, lastEventId }) => {
        const event = JSON.parse(data);
        if (event.phase === "complete") return resolve(events.close());
        if (Number(lastEventId) <= seen) return;
        show(event);
        seen = Number(lastEventId);
      };
      // The browser itself reconnects after a dropped connection, but not after an error reply.
      events.onerror = () => events.readyState === EventSource.CLOSED && setTimeout(connect, RECONNECT_MS);
    }
    connect();
  });
}

function line(phase, { plan, issues }) {
  const item = element("li", { className: phase }, PHASES[phase]);
  if (issues?.length) item.append(element("small", {}, issues.join(" ")));
  if (plan) {
    const steps = plan.steps.map((step) => element("li", { value: step.id }, step.description));
    item.append(` ${steps.length} ${steps.length > 1 ? "etapas" : "etapa"}`, element("ul", { className: "steps" }, ...steps));
  }
  return item;
}

function tick(phases, { id, status }) {
  const step = [...phases.querySelectorAll(".steps li")].findLast((item) => item.value === id);
  if (!step || step.className) return;
  step.className = status;
  step.append(element("span", { className: "unseen" }, `: ${OUTCOMES[status]}`));
}
