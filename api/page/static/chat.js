import { showAnswer } from "./answer.js";
import { get } from "./api.js";
import { act, load } from "./attempts.js";
import { offerData } from "./choices.js";
import { Conversation } from "./conversation.js";
import { announce, choose, element, template } from "./dom.js";
import { onSubmit } from "./forms.js";
import { follow } from "./progress.js";
import { showToday } from "./today.js";
import { day } from "./words.js";

const LISTS = ["agent", "source", "book"];

export async function showChat(view, { id, query, signal }) {
  if (id) return (await reopened(view, id, signal)).scrollTo(-1);
  const conversation = new Conversation();
  if (query.has("pergunta")) {
    conversation.edit({ question: query.get("pergunta") });
    history.replaceState(null, "", "#/");
  }
  const chat = new Chat(view, conversation, signal);
  // On a phone, the keyboard would cover the day's figures.
  if (matchMedia("(pointer: fine)").matches) chat.form.question.focus({ preventScroll: true });
  showToday(view.querySelector(".today"));
}

export async function showAnswerInItsChat(view, { id, signal }) {
  const chat = await reopened(view, id, signal);
  const { turns, focus } = chat.conversation;
  const position = turns.findIndex((turn) => turn.id === focus);
  if (turns.length > 1) chat.turns.children[position]?.classList.add("sought");
  chat.scrollTo(position);
}

async function reopened(view, id, signal) {
  const title = element("h1", { className: "unseen" }, "Conversa");
  view.append(title);
  const conversation = await load(view, () => Conversation.open(id));
  title.remove();
  const chat = new Chat(view, conversation, signal);
  const shown = conversation.turns.map((turn) => chat.show(turn));
  await Promise.all(shown.filter((_, n) => !conversation.turns[n].is_open));
  return chat;
}

class Chat {
  constructor(view, conversation, signal) {
    view.append(template("chat"));
    Object.assign(this, { view, conversation, signal, turns: view.querySelector(".turns"), form: view.querySelector(".composer") });
    view.onclick = (event) => {
      const { question, options = "{}" } = event.target.dataset;
      if (question) act(event.target, event, () => this.ask({ question, ...JSON.parse(options) }));
    };
    this.form.question.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.form.requestSubmit();
    };
    this.form.oninput = ({ target }) => {
      conversation.edit({ [target.name]: target.value });
      this.showSummary();
    };
    onSubmit(this.form, () => this.ask());
    this.showDraft();
    load(this.form.querySelector("details"), () => this.offerChoices(), { quietly: true });
  }

  async offerChoices() {
    const agents = (await get("/workflows")).filter((agent) => agent.isActive);
    await offerData(this.form);
    this.form.agent.replaceChildren(this.form.agent.options[0], ...agents.map((agent) => new Option(agent.name, agent.id)));
    this.hasChoices = true;
    this.showDraft();
  }

  showDraft() {
    const { draft } = this.conversation;
    for (const name of ["question", "as_of"]) if (this.form[name].value !== draft[name]) this.form[name].value = draft[name];
    for (const name of LISTS) choose(this.form[name], draft[name], this.hasChoices ? undefined : draft[name]);
    if (draft.book) this.form.book.parentElement.hidden = false;
    this.showSummary();
  }

  showSummary() {
    const { agent, source, book, as_of } = this.form;
    source.disabled = book.disabled = as_of.disabled = Boolean(agent.value);
    const chosen = [agent, source, book].filter((list) => list.value && !list.disabled).map((list) => list.selectedOptions[0].text);
    if (as_of.value && !as_of.disabled) chosen.push(`até ${day(as_of.value)}`);
    this.form.querySelector("summary").textContent = ["Opções", ...chosen].join(" · ");
  }

  async ask(other) {
    const isFirst = !this.conversation.thread;
    const turn = await this.conversation.ask(other);
    if (this.signal.aborted) return;
    this.showDraft();
    if (!turn) return;
    history[isFirst ? "pushState" : "replaceState"](null, "", `#/conversa/${encodeURIComponent(this.conversation.thread)}`);
    const position = this.turns.children.length;
    this.show(turn).then(() => position === this.turns.children.length - 1 && this.scrollTo(position));
    this.scrollTo(position);
  }

  // Resolves once its answer is on the page.
  async show(turn) {
    this.view.querySelector(".chat").classList.add("begun");
    for (const part of this.view.querySelectorAll(".welcome, .today")) part.remove();
    this.view.querySelector("h1.unseen").hidden = false;
    const place = element("div");
    this.turns.append(element("li", {}, element("h2", { className: "question" }, turn.question), place));
    if (turn.is_open) await follow(place, turn, this.conversation, this.signal);
    const hadFocus = place.contains(document.activeElement);
    await showAnswer(place, turn.id, () => this.forget(turn, place));
    if (hadFocus) this.form.question.focus({ preventScroll: true });
  }

  forget(turn, place) {
    this.conversation.forget(turn);
    place.parentElement.remove();
    announce("Análise excluída.");
    if (this.signal.aborted) return;
    if (!this.conversation.turns.length) return location.replace("#/historico");
    history.replaceState(null, "", `#/conversa/${encodeURIComponent(this.conversation.thread)}`);
    this.form.question.focus({ preventScroll: true });
  }

  scrollTo(position) {
    if (!this.signal.aborted) [...this.turns.children].at(position)?.scrollIntoView();
  }
}
