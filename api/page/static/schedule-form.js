import { Problem, SCHEDULES, get, post, request } from "./api.js";
import { explained, load } from "./attempts.js";
import { offerData } from "./choices.js";
import { choose, element, warning } from "./dom.js";
import { onSubmit, withLabels } from "./forms.js";
import { USUAL_DAYS, daysInWords, fromFields, hasOwnHours, inWords, toFields } from "./timing.js";
import { exact, readNumber } from "./words.js";

// For a new schedule, a proposed one, or one that exists and so has an `id`.
export async function showScheduleForm(form, initial, onSaved) {
  const fields = form.elements;
  const outlook = form.querySelector(".outlook");
  let checks = 0;

  const { items: channels } = await load(form, async () => (await Promise.all([get("/api/v1/channels"), offerData(form)]))[0]);
  fields.days.append(...USUAL_DAYS.map((days) => new Option(daysInWords(days), days)));
  // Whoever asked to be told means by every channel that there is.
  const ticked = initial?.channels ?? (initial ? channels : []);
  const box = (value) => element("label", { className: "check" }, element("input", { type: "checkbox", name: "channels", value, checked: ticked.includes(value) }), value);
  const none = element("p", { className: "hint" }, "Nenhum canal de aviso foi configurado no servidor, então nada é enviado. Os resultados ficam nesta página.");
  const offered = [...new Set([...channels, ...ticked])];
  form.querySelector("fieldset").append(...(offered.length ? offered.map(box) : [none]));
  if (initial) fill(fields, initial);

  function adjust() {
    fields.time.disabled = hasOwnHours(fields.days.value);
    for (const label of form.querySelectorAll("[data-alert]")) label.hidden = label.control.disabled = !fields.condition.value;
  }

  // Resolves to the doubts that the server has about the schedule.
  async function check() {
    const mine = ++checks;
    const draft = definition(fields, initial);
    const { notes, condition, reading } = await post(`/ui/schedules/check${initial?.id ? `?id=${initial.id}` : ""}`, { ...draft, name: draft.name || "-" });
    const state = reading && (reading.met === null ? "Agora não consigo conferir." : reading.met ? "A condição já vale agora." : "A condição não vale agora.");
    const summary = [`${inWords(draft)}${condition ? `, confiro: ${condition}` : ""}.`, state, reading?.text];
    if (mine === checks) outlook.replaceChildren(element("p", {}, summary.filter(Boolean).join(" ")), ...notes.map(warning));
    return notes;
  }

  form.onchange = () => {
    adjust();
    const isReady = fields.question.value.trim() && (fields.time.value || fields.time.disabled) && (!fields.condition.value || fields.threshold.value);
    if (isReady) check().catch((error) => outlook.replaceChildren(warning(withLabels(explained(error), form))));
    else outlook.replaceChildren();
  };
  onSubmit(form, async () => {
    const notes = await check();
    if (notes.length && !confirm(`${notes.join("\n\n")}\n\nSalvar assim mesmo?`)) return;
    const body = definition(fields, initial);
    const saved = await (initial?.id ? request("PATCH", `${SCHEDULES}/${initial.id}`, body) : post(SCHEDULES, body));
    form.reset();
    form.onchange();
    await onSaved(saved);
  });
  form.onchange();
  form.querySelector(".primary").disabled = false;
}

function fill(fields, schedule) {
  const { days, time } = toFields(schedule);
  for (const name of ["name", "question"]) fields[name].value = schedule[name];
  for (const name of ["source", "book"]) choose(fields[name], schedule[name]);
  if (schedule.book) fields.book.parentElement.hidden = false;
  choose(fields.days, days, daysInWords(days) ?? inWords(schedule));
  if (time) fields.time.value = time;
  if (schedule.timezone && schedule.timezone !== "America/Sao_Paulo") fields.time.previousSibling.data = `Horário de ${schedule.timezone} `;
  if (!schedule.condition) return;
  const { kind, direction, threshold, asset } = schedule.condition;
  fields.condition.value = `${kind} ${direction}`;
  fields.threshold.value = exact(threshold);
  fields.asset.value = asset;
}

function definition(fields, initial) {
  const [kind, direction] = fields.condition.value.split(" ");
  const threshold = readNumber(fields.threshold.value);
  if (kind && !threshold) throw new Problem("Escreva em “Limite” um número maior que zero, como 6,20 ou 100.000.");
  // The form has no field for it, and an edit must not reset it.
  const quotes = initial?.condition?.kind === kind ? initial.condition.quotes : undefined;
  return {
    name: fields.name.value.trim(),
    question: fields.question.value,
    ...fromFields(fields.days.value, fields.time.value),
    source: fields.source.value || null,
    book: fields.book.value || null,
    channels: new FormData(fields.name.form).getAll("channels"),
    condition: kind ? { kind, direction, threshold, quotes, asset: fields.asset.value } : null,
  };
}
