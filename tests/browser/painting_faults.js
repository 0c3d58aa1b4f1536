// Holds what the page paints and writes over each plot against plotly's own drawing of the same figure.
const LEAST_AGREEMENT = 0.85, MOST_PIXELS_OFF = 3;

function inkOf(picture, width, height) {
  const pen = new OffscreenCanvas(width, height).getContext("2d");
  pen.drawImage(picture, 0, 0, width, height);
  return pen.getImageData(0, 0, width, height).data;
}

async function paintFaults(graph, { data, layout }) {
  const canvas = graph.querySelector("canvas"), { width, height } = layout;
  const handed = selector.painting.forPlotly(graph.figure, false);
  const painted = data.map((trace, at) => ({ ...trace, visible: handed[at].visible === false }));
  if (!canvas.width) return [];
  const bare = { ...structuredClone(layout), annotations: [], shapes: [], margin: { ...graph._fullLayout._size, autoexpand: false } };
  for (const name in bare) if (/^[xy]axis/.test(name)) bare[name].visible = false;
  const image = Object.assign(new Image(), { src: await Plotly.toImage({ data: painted, layout: bare }, { width, height }) });
  await image.decode();
  const [ours, theirs] = [canvas, image].map((picture) => inkOf(picture, width, height));
  let shared = 0, either = 0;
  ours.forEach((_, at) => {
    const amounts = [ours, theirs].map((ink) => ink[at] * ink[at | 3]);
    shared += Math.min(...amounts);
    either += Math.max(...amounts);
  });
  return shared < LEAST_AGREEMENT * either ? [`paint agrees by ${(shared / either).toFixed(2)}`] : [];
}

async function labelFaults(graph, figure) {
  const copy = document.body.appendChild(document.createElement("div"));
  await Plotly.newPlot(copy, figure);
  const middle = (element, within) => {
    const [box, outer] = [element, within].map((one) => one.getBoundingClientRect());
    return [box.x + box.width / 2 - outer.x, box.y + box.height / 2 - outer.y];
  };
  const written = [...graph.querySelectorAll(".own > span, .infolayer text")].map((label) => [label.textContent.replaceAll("\n", ""), ...middle(label, graph)]);
  const faults = [...copy.querySelectorAll(".infolayer text")].flatMap((label) => {
    const [x, y] = middle(label, copy), slack = label.closest(".annotation") ? MOST_PIXELS_OFF : Infinity;
    const found = written.some(([words, left, top]) => words === label.textContent && Math.hypot(left - x, top - y) <= slack);
    return found ? [] : [`"${label.textContent}" is not where plotly puts it`];
  });
  Plotly.purge(copy);
  copy.remove();
  return faults;
}

const faults = {};
for (const graph of document.querySelectorAll(".plot:not(.explained) > .graph")) {
  if (!graph.figure || !graph.checkVisibility()) continue;
  const { width, height } = graph._fullLayout;
  const figure = () => structuredClone({ ...graph.figure, layout: { ...graph.figure.layout, width, height } });
  faults[graph.parentElement.id] = [...(await paintFaults(graph, figure())), ...(await labelFaults(graph, figure()))];
}
return faults;
