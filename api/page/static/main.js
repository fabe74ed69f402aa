import { get, request } from "./api.js";
import { showBooks } from "./books.js";
import { showAnalysis, showChat } from "./chat.js";
import { element, toast } from "./dom.js";
import { showFiles } from "./files.js";
import { showHistory } from "./history.js";
import { showQuality } from "./quality.js";
import { showSchedules } from "./schedules.js";

const VIEWS = {
  conversa: showChat,
  analise: showAnalysis,
  historico: showHistory,
  agendamentos: showSchedules,
  planilhas: showBooks,
  arquivos: showFiles,
  qualidade: showQuality,
};
const main = document.querySelector("main");
let leaving;

// A view gets an element of its own, its address's id, and a signal that aborts when it is left.
function route() {
  const [, name = "", id = ""] = location.hash.split("/");
  const isFirst = !leaving;
  leaving?.abort();
  leaving = new AbortController();
  const section = name === "conversa" || name === "analise" ? "" : name;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${section}` ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · Forex Advisor`;
  }
  const view = element("div", { className: "view" });
  main.replaceChildren(view);
  scrollTo(0, 0);
  if (!isFirst) main.focus({ preventScroll: true });
  const show = Object.hasOwn(VIEWS, name) ? VIEWS[name] : showChat;
  show(view, decodeURIComponent(id), leaving.signal).catch(toast);
}

async function showModes() {
  const state = await get("/ui/state");
  const mode = (title, text) => element("li", {}, element("strong", {}, title), " ", text);
  document.getElementById("modes").append(
    state.models.length
      ? mode("Modelo:", state.models.join(", "))
      : mode("Sem modelo de linguagem.", "O modo embutido entende perguntas diretas."),
    state.live_data ? "" : mode("Dados offline.", "Uso o histórico do BCE e o que já está guardado."),
  );
  const signOut = document.getElementById("sign-out");
  signOut.hidden = !state.guarded;
  signOut.onclick = () => request("DELETE", "/ui/session").then(() => location.reload(), toast);
}

addEventListener("hashchange", route);
route();
showModes().catch(toast);
