import { offline } from "./api.js";
import { load } from "./attempts.js";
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
// That of a digit in a bold label, in a wide font.
const CHARACTER_PX = 7.6;
let library;
let failures = 0;

function loadLibrary() {
  // A browser remembers that an address failed, so each attempt has its own.
  return (library ??= import(`/static/vega.js${failures ? `?attempt=${failures}` : ""}`).catch(() => {
    library = undefined;
    failures += 1;
    throw offline();
  }));
}

export async function drawChart(place) {
  await load(place, loadLibrary);
  const canvas = element("div", { role: "img", ariaLabel: place.dataset.title });
  place.append(canvas);
  let chart, drawnAs;
  async function draw() {
    const width = place.clientWidth;
    if (!width || drawnAs === (drawnAs = `${width} ${dark.matches}`)) return;
    chart?.finalize();
    // `ast` interprets expressions, since the page's policy forbids evaluating text.
    const options = { ast: true, actions: false, defaultStyle: false, renderer: "svg", tooltip: onHover };
    chart = await vegaEmbed(canvas, adapted(place.dataset.spec, width), options);
    chart.view.addEventListener("click", showValues);
  }
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(place);
  dark.addEventListener("change", draw);
}

// The page prints the title itself, where it can wrap.
function adapted(json, width) {
  const colour = (light) => (dark.matches && Object.hasOwn(ON_DARK, light) ? ON_DARK[light] : light);
  const { title, ...spec } = JSON.parse(json, (_, value) => colour(value));
  const ink = colour("#374151");
  const { axis, legend } = spec.config;
  Object.assign(axis, { titleColor: ink, labelLimit: width / 3 });
  spec.config.axisX = { labelOverlap: "parity", labelSeparation: 8, labelFlush: true };
  Object.assign(legend, { labelColor: ink, labelLimit: width - 80, columns: width < 600 ? 1 : 3 });
  spec.config.font = getComputedStyle(document.body).fontFamily;
  const bars = spec.layer[0].encoding.y?.type === "nominal" ? spec.layer[0].data.values : [];
  if (bars.length) makeRoomForLabels(spec.layer, bars);
  else spec.layer.filter((layer) => layer.mark.type === "text" && layer.encoding.x).forEach(keepInside);
  const overTime = spec.layer.find((layer) => layer.encoding.x?.field === "data" && layer.encoding.tooltip);
  if (overTime) spec.layer.push(explorer(overTime));
  else spec.config.mark = { tooltip: true };
  return { ...spec, width, height: Math.max(260, bars.length * 17), padding: { top: 8, right: 12 }, background: null, autosize: { type: "fit-x", contains: "padding" } };
}

// A label near an edge slides in from it.
function keepInside({ mark }) {
  const length = `${CHARACTER_PX} * length(${mark.text ? JSON.stringify(mark.text) : "datum.texto"})`;
  const [x, centre] = ["scale('x', datum.data)", mark.align === "right" ? `-5 - ${length} / 2` : "0"];
  mark.align = "center";
  mark.dx = { expr: `clamp(${x} + ${centre}, ${length} / 2, width - ${length} / 2) - ${x}` };
}

function makeRoomForLabels(layers, bars) {
  const room = (some) => Math.max(0, ...some.map((bar) => bar.texto.length * CHARACTER_PX));
  const [left, right] = [room(bars.filter((bar) => bar.valor < 0)), room(bars.filter((bar) => bar.valor >= 0))];
  const values = [0, ...bars.map((bar) => bar.valor)];
  const scale = { domain: [Math.min(...values), Math.max(...values)], range: [left, { expr: `max(width - ${right}, ${left + 10})` }], nice: false };
  for (const { encoding } of layers) Object.assign(encoding.x, { scale, axis: { tickCount: { expr: `max(2, (width - ${left + right}) / 60)` } } });
}

// The point nearest the pointer shows its values; Shift and the wheel zoom, and dragging pans.
function explorer({ data, encoding }) {
  const near = { type: "point", nearest: true, on: "pointermove, click", clear: "pointerout[event.pointerType === 'mouse']" };
  const zoom = { type: "interval", encodings: ["x"], zoom: "wheel![event.shiftKey]" };
  return {
    data,
    mark: { type: "circle", size: 70 },
    params: [{ name: "near", select: near }, { name: "zoom", select: zoom, bind: "scales" }],
    encoding: { ...encoding, opacity: { condition: { param: "near", empty: false, value: 1 }, value: 0 } },
  };
}

// A finger leaves as it lifts, so a tap's values stay until the next tap or a scroll.
function onHover(_handler, event, item, isShown) {
  if (event && event.pointerType !== "touch") showValues(event, isShown && item);
}
for (const type of ["pointerdown", "scroll", "hashchange"]) addEventListener(type, () => (tooltip.hidden = true), true);

function showValues(event, item) {
  tooltip.hidden = !item?.datum;
  if (tooltip.hidden) return;
  // The cell around a point carries that point's own item.
  const row = item.datum.datum ?? item.datum;
  const shown = (value) => value.toLocaleString("pt-BR", { maximumSignificantDigits: value < 1000 ? 5 : 8 });
  const lines = [
    row.série ?? row.item,
    row.data && new Date(row.data).toLocaleDateString("pt-BR", { timeZone: "UTC" }),
    ...Object.entries(VALUES).filter(([field]) => field in row).map(([field, label]) => row.texto ?? label + shown(row[field])),
  ];
  tooltip.hidden = !lines.some(Boolean);
  tooltip.replaceChildren(...lines.filter(Boolean).map((line) => element("div", {}, line)));
  tooltip.style.left = `${Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 8)}px`;
  tooltip.style.top = `${event.clientY + (event.pointerType === "touch" ? -24 - tooltip.offsetHeight : 14)}px`;
}
