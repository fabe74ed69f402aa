import { element } from "./dom.js";

const phone = matchMedia("(max-width: 40rem)");

// No figure is cut with no sign: a table too wide for a phone is stacked, and elsewhere it says that it scrolls.
export function fit(box) {
  const sign = element("p", { className: "hint", hidden: true }, "A tabela continua para o lado: role para ver o resto →");
  box.before(sign);
  let fitted;
  const adjust = () => {
    if (fitted === (fitted = box.offsetWidth)) return;
    box.classList.remove("stacked");
    const isTooWide = box.scrollWidth > box.clientWidth;
    box.classList.toggle("stacked", isTooWide && phone.matches);
    sign.hidden = !isTooWide || phone.matches;
  };
  adjust();
  new ResizeObserver(() => requestAnimationFrame(adjust)).observe(box);
  return box;
}

export function table(caption, headings, rows) {
  const cell = (content, n) => {
    const node = element("td", {}, content);
    node.dataset.heading = headings[n];
    return node;
  };
  const head = element("thead", {}, element("tr", {}, ...headings.map((text) => element("th", { scope: "col" }, text))));
  const body = element("tbody", {}, ...rows.map((cells) => element("tr", {}, ...cells.map(cell))));
  const box = element("div", { className: "scroll", tabIndex: 0, role: "group", ariaLabel: caption }, element("table", {}, element("caption", {}, caption), head, body));
  const holder = element("div", {}, box);
  fit(box);
  return holder;
}
