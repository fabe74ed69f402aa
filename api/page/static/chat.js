import { showAnswer } from "./answer.js";
import { ANALYSES, frames, get, post, request } from "./api.js";
import { offerBooks } from "./books.js";
import { loadCharts } from "./charts.js";
import { day, element, onSubmit, rendered, template, toast } from "./dom.js";
import { follow } from "./progress.js";

export async function showChat(view, thread, signal) {
  const chat = new Chat(view, thread, signal);
  if (!thread) return chat.form.question.focus({ preventScroll: true });
  const turns = await get(`/ui/threads/${encodeURIComponent(thread)}`, signal);
  const shown = turns.map((turn) => {
    const place = chat.addTurn(turn.message);
    if (!turn.run_id.startsWith("an_")) return chat.showReply(place, turn.run_id);
    return turn.is_open ? chat.run(place, turn.run_id) : showAnswer(place, turn.run_id);
  });
  await Promise.all(shown.filter((_, n) => !turns[n].is_open));
  if (turns.length > 1) chat.turns.lastElementChild.scrollIntoView();
  await Promise.all(shown);
}

// An analysis outside any thread, as a schedule's or a rerun. A question asked here starts a thread
// named after it, which goes on from it.
export async function showAnalysis(view, id, signal) {
  const analysis = await get(`${ANALYSES}/${encodeURIComponent(id)}`, signal);
  const chat = new Chat(view, "", signal);
  chat.continues = analysis.id;
  await chat.run(chat.addTurn(analysis.question), analysis.id);
}

class Chat {
  constructor(view, thread, signal) {
    view.append(template("chat"));
    Object.assign(this, { view, thread, signal });
    this.turns = view.querySelector(".turns");
    this.form = view.querySelector("form");
    view.querySelector(".welcome").hidden = Boolean(thread);
    const { question, agent, source, book, as_of } = this.form;
    const send = (text) => {
      question.value = text;
      question.focus();
      this.form.requestSubmit();
    };
    for (const example of view.querySelectorAll(".examples button")) example.onclick = () => send(example.textContent);
    this.turns.onclick = ({ target }) => target.dataset.question && send(target.dataset.question);
    question.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.form.requestSubmit();
    };
    this.form.onchange = () => {
      source.disabled = book.disabled = as_of.disabled = Boolean(agent.value);
      const chosen = [agent, source, book].filter((list) => list.value && !list.disabled).map((list) => list.selectedOptions[0].text);
      if (as_of.value && !as_of.disabled) chosen.push(`até ${day(as_of.value)}`);
      this.form.querySelector("summary").textContent = ["Opções", ...chosen].join(" · ");
    };
    onSubmit(this.form, (fields) => this.ask(fields));
    this.offerChoices().catch(toast);
    loadCharts().catch(toast);
  }

  async offerChoices() {
    const [agents, files] = await Promise.all([get("/workflows"), get("/api/v1/prices"), offerBooks(this.form.book)]);
    this.form.agent.append(...agents.filter((agent) => agent.isActive).map((agent) => new Option(agent.name, agent.id)));
    this.form.source.append(...files.map((file) => new Option(`Arquivo ${file.name}`, file.name)));
  }

  async ask(fields) {
    const message = fields.get("question");
    const thread_id = this.thread || this.continues || crypto.getRandomValues(new BigUint64Array(2)).reduce((id, n) => id + n.toString(36), "");
    const workflow_id = fields.get("agent");
    const scope = { source: fields.get("source") || null, book: fields.get("book") || null, as_of: fields.get("as_of") || null };
    const started = workflow_id
      ? await request("POST", "/workflow-agent/stream", { message, thread_id, agent_config: { workflow_id } }, this.signal)
      : await post(ANALYSES, { question: message, thread_id, ...scope });
    if (this.signal.aborted) return;
    if (!this.thread) history.pushState(null, "", `#/conversa/${thread_id}`);
    this.thread = thread_id;
    this.form.question.value = "";
    const place = this.addTurn(message);
    const running = workflow_id ? this.streamReply(place, started) : this.run(place, started.id);
    place.parentElement.scrollIntoView();
    running.then(() => place.parentElement.matches(":last-child") && place.parentElement.scrollIntoView(), toast);
  }

  addTurn(message) {
    this.view.querySelector(".welcome").hidden = true;
    this.view.querySelector("h1.unseen").hidden = false;
    const place = element("div");
    this.turns.append(element("li", {}, element("h2", { className: "question" }, message), place));
    return place;
  }

  async run(place, id) {
    await follow(place, id, this.signal);
    const hadFocus = place.contains(document.activeElement);
    await showAnswer(place, id);
    if (hadFocus) this.form.question.focus({ preventScroll: true });
  }

  async streamReply(place, response) {
    const text = element("p", { className: "card typing" });
    place.append(text);
    let run;
    for await (const { type, content } of frames(response)) {
      if (type === "token") text.append(content);
      if (content.custom_data?.name === "reset") text.replaceChildren();
      run ??= content.run_id;
      if (type === "error" && !run) throw new Error(content);
    }
    await this.showReply(place, run);
  }

  async showReply(place, run) {
    if (!place.firstChild) place.append(element("p", { className: "card typing" }));
    const reply = await get(`/ui/turns/${run}`, this.signal);
    if (reply.analysis_id) return showAnswer(place, reply.analysis_id);
    const warning = element("p", { className: "verdict" }, element("strong", {}, "Resposta não verificada."), element("span", {}, "Texto livre de um modelo: nenhum número foi conferido."));
    const body = element("div", { className: "prose" }, rendered(reply.html));
    place.replaceChildren(
      reply.error
        ? element("article", { className: "answer failed" }, element("p", { className: "verdict" }, element("strong", {}, reply.error)))
        : element("article", { className: "answer declined" }, warning, body),
    );
  }
}
