// All that a conversation is: its thread, its turns, and the draft of its next question.

import { ANALYSES, get, post } from "./api.js";

const BLANK = { question: "", agent: "", source: "", book: "", as_of: "" };
const newId = () => crypto.getRandomValues(new BigUint64Array(2)).reduce((id, n) => id + n.toString(36), "");

// A turn is `{id, question, is_open, is_paused}`. A change to one is told by a "change" event.
export class Conversation extends EventTarget {
  // With no `thread` it is a new one, whose first question starts it.
  constructor({ thread = "", turns = [], options = {}, focus } = {}) {
    super();
    Object.assign(this, { thread, turns, focus });
    // What this tab had typed or chosen, and else what the last question was asked with.
    this.draft = { ...BLANK, ...options, ...JSON.parse(sessionStorage.getItem(this.#key)) };
  }

  static async open(id) {
    return new Conversation(await get(`/ui/conversations/${id}`));
  }

  get #key() {
    return `conversa:${this.thread}`;
  }

  edit(changes) {
    const isSame = Object.entries(changes).every(([field, value]) => this.draft[field] === value);
    this.draft = { ...this.draft, ...(!isSame && { attempt: null }), ...changes };
    sessionStorage.setItem(this.#key, JSON.stringify(this.draft));
  }

  // Sends the draft, or else a question with some options of its own, which leaves the draft's text.
  async ask(other) {
    // If a reply is lost, sending the same draft again finds the analysis that it started.
    if (!other && !this.draft.attempt) this.edit({ attempt: newId() });
    const attempt = other ? newId() : this.draft.attempt;
    const { question, agent, source, book, as_of } = { ...this.draft, ...other };
    const thread_id = this.thread || attempt;
    const { id } = agent
      ? await post("/ui/turns", { question, thread_id, agent })
      : await post(ANALYSES, { question, thread_id, source: source || null, book: book || null, as_of: as_of || null }, { "Idempotency-Key": attempt });
    sessionStorage.removeItem(this.#key);
    this.thread = thread_id;
    this.edit(!other && this.draft.question === question ? { question: "" } : {});
    if (this.turns.some((turn) => turn.id === id)) return null;
    this.turns.push({ id, question, is_open: true });
    return this.turns.at(-1);
  }

  forget(turn) {
    this.turns = this.turns.filter((each) => each !== turn);
  }

  update(turn, changes) {
    Object.assign(turn, changes);
    this.dispatchEvent(new Event("change"));
  }

  // The turn that has to end before this one can start.
  ahead(turn) {
    const first = this.turns.find((each) => each.is_open);
    return turn.is_open && first !== turn ? first : undefined;
  }
}
