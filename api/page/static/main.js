import { get, remove } from "./api.js";
import { load, onClick } from "./attempts.js";
import { showBooks } from "./books.js";
import { showAnswerInItsChat, showChat } from "./chat.js";
import { element, template } from "./dom.js";
import { showExamples } from "./examples.js";
import { showFiles } from "./files.js";
import { showHistory } from "./history.js";
import { showQuality } from "./quality.js";
import { showSchedules } from "./schedules.js";

const VIEWS = {
  "": showChat,
  conversa: showChat,
  analise: showAnswerInItsChat,
  exemplos: showExamples,
  historico: showHistory,
  agendamentos: showSchedules,
  planilhas: showBooks,
  arquivos: showFiles,
  qualidade: showQuality,
};
const main = document.querySelector("main");
let leaving;

// A view gets an element of its own, the id and the query of its address, and a signal that aborts when it is left.
function route() {
  const [, name = "", id = "", query = ""] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/);
  const isFirst = !leaving;
  leaving?.abort();
  leaving = new AbortController();
  const section = name === "conversa" || name === "analise" ? "" : name;
  document.title = "Forex Advisor";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${section}` ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · Forex Advisor`;
  }
  const view = element("div", { className: "view" });
  main.replaceChildren(view);
  scrollTo(0, 0);
  if (!isFirst) main.focus({ preventScroll: true });
  // The id stays as it is written in the address, and so can go into another.
  if (Object.hasOwn(VIEWS, name) && !id.includes("/")) VIEWS[name](view, { id, query: new URLSearchParams(query), signal: leaving.signal });
  else view.append(template("missing"));
}

async function showModes() {
  const list = document.getElementById("modes");
  const state = await load(list, () => get("/ui/state"), { quietly: true });
  const mode = (title, text) => element("p", {}, element("strong", {}, title), " ", text);
  list.append(
    state.models.length
      ? mode("Modelo:", state.models.join(", "))
      : mode("Sem modelo de linguagem.", "O modo embutido entende perguntas diretas."),
    state.live_data ? "" : mode("Dados offline.", "Uso o histórico do BCE e o que já está guardado."),
  );
  document.getElementById("sign-out").hidden = !state.guarded;
}

onClick(document.getElementById("sign-out"), async () => {
  await remove("/ui/session");
  sessionStorage.clear();
  location.reload();
});
// A page that Back restores from memory may have been signed out meanwhile.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
addEventListener("hashchange", route);
route();
showModes();
