import { get } from "./api.js";
import { load } from "./attempts.js";
import { element, template } from "./dom.js";

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

export async function showExamples(view) {
  view.append(template("examples"));
  const [search, list, empty] = ["input", ".groups", ".empty"].map((part) => view.querySelector(part));
  const groups = await load(list, () => get("/static/examples.json"));
  search.oninput = () => {
    const words = folded(search.value).split(/\s+/);
    const found = groups
      .map((group) => ({ ...group, questions: group.questions.filter((text) => words.every((word) => folded(`${group.title} ${text}`).includes(word))) }))
      .filter((group) => group.questions.length);
    list.replaceChildren(...found.map(card));
    empty.textContent = found.length ? "" : "Nenhum exemplo com essas palavras. Pergunte assim mesmo: eu digo se não souber.";
  };
  search.oninput();
}

function card({ title, needs, questions }) {
  const link = (pergunta) => element("li", {}, element("a", { href: `#/?${new URLSearchParams({ pergunta })}` }, pergunta));
  return element("section", { className: "card" }, element("h2", {}, title), needs && element("p", { className: "hint" }, needs), element("ul", {}, ...questions.map(link)));
}
