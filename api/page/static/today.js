import { get } from "./api.js";
import { load } from "./attempts.js";
import { element, rendered } from "./dom.js";

const CHOSEN = "moedas";

export async function showToday(section) {
  const [cards, agenda, picker] = [".currencies", ".agenda", ".picker"].map((part) => section.querySelector(part));
  fill(agenda, "/ui/today/agenda");
  const { currencies, usual } = await load(cards, () => get("/ui/today"));
  const chosen = new Set((JSON.parse(localStorage.getItem(CHOSEN)) ?? usual).filter((code) => code in currencies));
  const shown = new Map();

  function add(code) {
    shown.set(code, cards.appendChild(element("div", { className: "card" })));
    fill(shown.get(code), `/ui/today/currencies/${code}`);
  }

  const box = (value) => element("input", { type: "checkbox", value, checked: chosen.has(value) });
  picker.append(...Object.entries(currencies).map(([code, name]) => element("label", { className: "check" }, box(code), name)));
  picker.onchange = ({ target: { checked, value } }) => {
    chosen[checked ? "add" : "delete"](value);
    localStorage.setItem(CHOSEN, JSON.stringify([...chosen]));
    if (checked) add(value);
    else shown.get(value).remove();
  };
  chosen.forEach(add);
}

async function fill(place, path) {
  place.append(rendered(await load(place, () => get(path))));
}
