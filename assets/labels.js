// A figure's labels are set as the page's own text, since plotly lays the page out afresh to measure each of them.
selector.labels = (() => {
  const SHARES = { left: 0, top: 0, center: 0.5, middle: 0.5, right: 1, bottom: 1 };
  const SIGNS = { amp: "&", lt: "<", gt: ">" };
  const isPlain = (label) => label.showarrow === false;
  // Such an axis only names rows, and a grid of many rows has more names than plotly can set in time.
  const namesRows = (axis) => axis?.ticktext && axis.fixedrange && axis.showgrid === false && !axis.automargin;
  // Their titles lie in a margin of fixed width.
  const plainAxes = (layout) => Object.keys(layout).filter((name) => layout[name].title?.standoff && !layout[name].automargin && !layout[name].side);

  function forPlotly({ annotations = [], ...layout }) {
    for (const name of plainAxes(layout)) layout[name] = { ...layout[name], title: { text: "" } };
    if (namesRows(layout.yaxis)) layout.yaxis = { ...layout.yaxis, visible: false };
    return { ...layout, annotations: annotations.filter((label) => !isPlain(label)) };
  }

  function titleOf(name, layout) {
    const { title, anchor } = layout[name], own = `${name.replace("axis", "")} domain`;
    if (name.startsWith("x")) return { ...title, x: 0.5, xref: own, y: 0, yref: `${anchor ?? "y"} domain`, yanchor: "bottom", yshift: -layout.margin.b };
    return { ...title, y: 0.5, yref: own, x: 0, xref: `${anchor ?? "x"} domain`, xanchor: "left", xshift: -layout.margin.l - 2, textangle: -90 };
  }

  function labelsOf(layout) {
    const { annotations = [], yaxis } = layout;
    const name = (text, at) => ({ text, x: 0, xref: "paper", xanchor: "right", xshift: -2, y: yaxis.tickvals[at], font: yaxis.tickfont });
    const titles = plainAxes(layout).map((name) => titleOf(name, layout));
    return [...annotations.filter(isPlain), ...(namesRows(yaxis) ? yaxis.ticktext.map(name) : []), ...titles.filter(({ text }) => text)];
  }

  // The figures write only <b>, <br> and entities. All else is text.
  function words(markup) {
    const unescaped = (part) => part.replace(/&(amp|lt|gt|#\d+);/g, (_, sign) => SIGNS[sign] ?? String.fromCodePoint(sign.slice(1)));
    const parts = markup.replaceAll("<br>", "\n").split(/<\/?b>/).map(unescaped);
    return parts.map((part, at) => (at % 2 ? Object.assign(document.createElement("b"), { textContent: part }) : part));
  }

  // In pixels, with the share of the label that lies before that place. None if it is beyond a zoomed axis.
  function place(label, letter, layout) {
    const [reference, domain] = (label[`${letter}ref`] ?? letter).split(" "), { l, t, w, h } = layout._size;
    const paper = letter === "x" ? { _offset: l, _length: w } : { _offset: t, _length: h };
    const axis = reference === "paper" ? paper : layout[`${letter}axis${reference.slice(1)}`], isShare = domain || axis === paper;
    const along = isShare ? (letter === "x" ? label.x : 1 - label.y) : axis.l2p(label[letter]) / axis._length;
    if (label[letter] === null || !(isShare || (along > -0.001 && along < 1.001))) return null;
    const shift = (label[`${letter}shift`] ?? 0) * (letter === "x" ? 1 : -1);
    return [axis._offset + along * axis._length + shift, SHARES[label[`${letter}anchor`]] ?? (isShare ? Math.round(2 * along) / 2 : 0.5)];
  }

  function write(layer, figure, layout) {
    const elements = labelsOf(figure.layout).flatMap((label) => {
      const [across, down] = [place(label, "x", layout), place(label, "y", layout)];
      if (!across || !down) return [];
      const element = Object.assign(document.createElement("span"), { className: label.textangle ? "upright" : "" });
      element.style.cssText = `left: ${across[0]}px; top: ${down[0]}px; translate: ${-100 * across[1]}% ${-100 * down[1]}%; font-size: ${label.font.size}px`;
      element.append(...words(label.text));
      return [element];
    });
    layer.replaceChildren(...elements);
  }

  return { forPlotly, write };
})();
