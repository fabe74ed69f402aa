// What the views that take a file share: a list of what is stored, and a form that shows what it read before it saves.

import { get, post, remove } from "./api.js";
import { button, load } from "./attempts.js";
import { announce, badge, bringIntoView, element, warning } from "./dom.js";
import { filled, onSubmit, withLabels } from "./forms.js";
import { listed } from "./words.js";

const TYPING_MS = 400;

// `card` makes a stored item's content, `described` that of a preview, and `complete` adds to the fields sent.
export class Uploads {
  readings = 0;

  constructor(view, address, { card, described, complete = (fields) => fields }) {
    const form = view.querySelector("form");
    Object.assign(this, { address, card, described, complete, form, list: view.querySelector(".cards"), save: form.querySelector(".primary") });
    // Not on "change", which a text field fires as a click on the button leaves it.
    form.addEventListener("input", ({ target }) => {
      if (target.name === "file") this.suggestName();
      if (target.closest("[data-keeps-preview]")) return;
      this.save.disabled = true;
      this.readings += 1;
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.read(), target.type === "text" ? TYPING_MS : 0);
    });
    onSubmit(form, async () => {
      const { name } = await post(address, this.fields());
      form.reset();
      this.read();
      await this.refresh(name);
    });
    this.refresh();
  }

  fields() {
    return this.complete(filled(new FormData(this.form)));
  }

  // A name that the user typed stays; one that was suggested follows the file.
  suggestName() {
    const { file, name } = this.form.elements;
    const words = file.files[0]?.name.replace(/\.\w+$/, "").match(/[\p{L}\d]+/gu) ?? [];
    if (!name.value || name.value === this.suggested) name.value = this.suggested = words.join("-").slice(0, 64);
  }

  async read() {
    const mine = ++this.readings;
    const preview = this.form.querySelector(".preview");
    this.save.disabled = true;
    this.form.querySelector(".error").replaceChildren();
    if (!this.form.elements.file.files.length) return preview.replaceChildren();
    const attempt = async () => {
      if (mine !== this.readings) return {};
      const sent = this.fields();
      if (!sent.has("name")) sent.set("name", "previa");
      return post(`${this.address}/preview`, sent).catch((error) => (error.passes ? Promise.reject(error) : { problem: error.message }));
    };
    const found = await load(preview, attempt);
    if (mine !== this.readings) return;
    const focused = document.activeElement.id;
    const problem = found.problem && element("p", { className: "problem", role: "alert" }, withLabels(found.problem, this.form));
    preview.replaceChildren(...this.described(found).concat(problem).filter(Boolean));
    document.getElementById(focused)?.focus();
    this.form.querySelector("details").open ||= /--[a-z]/.test(found.problem ?? "");
    this.save.disabled = Boolean(problem);
  }

  async refresh(saved) {
    const items = await load(this.list.parentElement, () => get(this.address));
    const cards = items.map((item) => element("li", { className: "card" }, ...this.card(item)));
    this.list.replaceChildren(...cards);
    const fresh = cards[items.findIndex((item) => item.name === saved)];
    if (!fresh) return;
    fresh.querySelector("h2").append(badge("complete", "Salvo"));
    announce(`${saved} foi salvo.`);
    bringIntoView(fresh);
  }

  warnings({ warnings }) {
    return warnings.map((text) => warning(`Aviso: ${withLabels(text, this.form)}`));
  }

  // `field` is that by which a schedule names the item.
  removal(label, field, name, question, query = "") {
    return button(label, async () => {
      const users = await get(`/ui/schedules/using/${field}/${encodeURIComponent(name)}`);
      const harm = users.length ? `\n\nEstes agendamentos dependem disso: ${listed(users.map((user) => `“${user}”`))}.` : "";
      if (!confirm(question + harm)) return;
      await remove(`${this.address}/${encodeURIComponent(name)}${query}`);
      await this.refresh();
    });
  }
}
