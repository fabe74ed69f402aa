import { element } from "./dom.js";

const dark = matchMedia("(prefers-color-scheme: dark)");
// The colours of a stored chart, and what stands for each on a dark page.
const ON_DARK = {
  "#1d4ed8": "#7aa7ff", "#d97706": "#f5b04c", "#047857": "#4fd1a5", "#be185d": "#f585b5",
  "#6d28d9": "#b69bff", "#0e7490": "#5fcde4", "#57534e": "#b8b2ab", "#374151": "#d3dcda",
  "#6b7280": "#a2b0ad", "#eef0f3": "#2a3533", white: "#18211f",
};
const VALUES = { x: "", open: "Abertura: ", high: "Máxima: ", low: "Mínima: ", close: "Fechamento: ", valor: "" };
const tooltip = document.getElementById("tooltip");
let library;

export const loadCharts = () => (library ??= import("/static/vega.js"));

export async function drawChart(place) {
  await loadCharts();
  let chart, drawnAs;
  async function draw() {
    const width = place.clientWidth;
    if (!width || drawnAs === (drawnAs = `${width} ${dark.matches}`)) return;
    chart?.finalize();
    // `ast` interprets expressions, since the page's policy forbids evaluating text.
    const options = { ast: true, actions: false, defaultStyle: false, renderer: "svg", tooltip: showValues };
    chart = await vegaEmbed(place, adapted(place.dataset.spec, width), options);
  }
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(place);
  dark.addEventListener("change", draw);
}

function adapted(json, width) {
  const colour = (light) => (dark.matches && Object.hasOwn(ON_DARK, light) ? ON_DARK[light] : light);
  const spec = JSON.parse(json, (_, value) => colour(value));
  const ink = colour("#374151");
  const { title, axis, legend } = spec.config;
  Object.assign(title, { color: ink, limit: width - 16, frame: "bounds", fontSize: width < 480 ? 13 : 15 });
  Object.assign(axis, { titleColor: ink, labelLimit: width / 3 });
  spec.config.axisX = { labelOverlap: "parity", labelSeparation: 8 };
  Object.assign(legend, { labelColor: ink, columns: width < 600 ? 1 : 3 });
  spec.config.font = getComputedStyle(document.body).fontFamily;
  const lines = spec.layer.find((layer) => layer.mark.type === "line");
  if (lines) spec.layer.push(explorer(lines));
  else spec.config.mark = { tooltip: true };
  const bars = spec.layer[0].encoding.y?.type === "nominal" ? spec.layer[0].data.values.length : 0;
  return { ...spec, width, height: Math.max(260, bars * 17), padding: { right: 12 }, background: null, autosize: { type: "fit-x", contains: "padding" } };
}

// The point nearest the pointer shows its values; Shift and the wheel zoom, and dragging pans.
function explorer({ data, encoding }) {
  const near = { type: "point", nearest: true, on: "pointermove", clear: "pointerout" };
  const zoom = { type: "interval", encodings: ["x"], zoom: "wheel![event.shiftKey]" };
  return {
    data,
    mark: { type: "circle", size: 70 },
    params: [{ name: "near", select: near }, { name: "zoom", select: zoom, bind: "scales" }],
    encoding: { ...encoding, opacity: { condition: { param: "near", empty: false, value: 1 }, value: 0 } },
  };
}

function showValues(_handler, event, item, isShown) {
  tooltip.hidden = !isShown;
  if (!isShown) return;
  // The cell around a point carries that point's own item.
  const row = item.datum.datum ?? item.datum;
  const shown = (value) => value.toLocaleString("pt-BR", { maximumSignificantDigits: value < 1000 ? 5 : 8 });
  const lines = [
    row.série ?? row.item,
    row.data && new Date(row.data).toLocaleDateString("pt-BR", { timeZone: "UTC" }),
    ...Object.entries(VALUES).filter(([field]) => field in row).map(([field, label]) => row.texto ?? label + shown(row[field])),
  ];
  tooltip.replaceChildren(...lines.filter(Boolean).map((line) => element("div", {}, line)));
  tooltip.style.left = `${Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 8)}px`;
  tooltip.style.top = `${event.clientY + 14}px`;
}
