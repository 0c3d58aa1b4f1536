// A cloud of plain dots is painted on a canvas, since plotly spends 0.03 ms on each as SVG. plotly keeps the trace,
// unseen, and so still answers hovers and clicks.
selector.dots = (() => {
  const MOST_AS_SVG = 100;
  const isCloud = ({ mode, x, marker, error_y }) =>
    mode === "markers" && x.length > MOST_AS_SVG && typeof marker?.color === "string" && !marker.symbol && !marker.line?.width && !error_y;

  const taken = (traces) => traces.map((trace) => (isCloud(trace) ? { ...trace, mode: "none", painted: true } : trace));
  const restored = (traces) => traces.map((trace) => (trace.painted ? { ...trace, mode: "markers" } : trace));

  function paint(graph) {
    const clouds = graph.data.filter((trace) => trace.painted), layout = graph._fullLayout;
    const canvas = graph.querySelector(":scope > canvas") ?? document.createElement("canvas");
    if (!clouds.length) return canvas.remove();
    if (graph.firstChild !== canvas) graph.prepend(canvas);
    const presenting = document.body.matches(".presenting"), scale = devicePixelRatio * (presenting ? 2 : 1);
    Object.assign(canvas, { width: layout.width * scale, height: layout.height * scale });
    Object.assign(canvas.style, { width: `${layout.width}px`, height: `${layout.height}px` });
    const pen = canvas.getContext("2d");
    pen.scale(scale, scale);
    for (const { x, y, marker, xaxis = "x", yaxis = "y" } of clouds) {
      const [across, up] = [layout[`xaxis${xaxis.slice(1)}`], layout[`yaxis${yaxis.slice(1)}`]];
      Object.assign(pen, { fillStyle: marker.color, globalAlpha: presenting ? 0.9 : (marker.opacity ?? 1) });
      x.forEach((_, at) => {
        const [left, top] = [across.l2p(x[at]), up.l2p(y[at])];
        if (x[at] === null || y[at] === null || !(left >= 0 && left <= across._length && top >= 0 && top <= up._length)) return;
        pen.beginPath();
        pen.arc(across._offset + left, up._offset + top, (marker.size?.[at] ?? marker.size ?? 6) / 2, 0, 2 * Math.PI);
        pen.fill();
      });
    }
  }

  return { taken, restored, paint };
})();
