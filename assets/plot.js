// Plot: a plotly figure under a layer of rings. Moving a ring redraws nothing, so a click is quick and zoom survives.
(() => {
  const { createElement: h, useEffect, useLayoutEffect, useMemo, useRef } = React;
  // plotly would zoom out to the first figure that it drew, and take any two quick clicks for a double click.
  const zoomOut = { name: "Zoom out", icon: Plotly.Icons.home, click: (graph) => graph.dispatchEvent(new Event("zoom-out")) };
  const CONFIG = {
    showSendToCloud: false,
    displaylogo: false,
    showTips: false,
    doubleClickDelay: 0,
    modeBarButtons: [[zoomOut, ...selector.saveButtons]],
  };

  function ring(graph, { x, y, label, axes, whole_row }) {
    const [across, up] = [graph._fullLayout[`xaxis${axes}`], graph._fullLayout[`yaxis${axes}`]];
    if (!across?._length || x === null || y === null) return [];
    const wanted = [across.l2p(x), up.l2p(y)];
    const [left, top] = [across, up].map((axis, at) => Math.max(0, Math.min(axis._length, wanted[at])));
    const element = document.createElement("div");
    element.className = whole_row ? "mark row" : "mark";
    // A point beyond the axes is ringed at their edge.
    element.classList.toggle("beyond", left !== wanted[0] || top !== wanted[1]);
    element.classList.toggle("leftward", left > across._length / 2);
    Object.assign(element.dataset, { x, y, label });
    element.style.top = `${up._offset + top}px`;
    if (!whole_row) element.style.left = `${across._offset + left}px`;
    return [element];
  }

  function click({ points: [point] }) {
    const { edit, arguments: values } = point.data.meta ?? {};
    if (edit) selector.act([[edit, values[point.pointNumber]]]);
  }

  // All that plotly draws of a figure whose traces it does not, but for the axes' ranges, which it can move quickly.
  function frameOf(traces, layout) {
    const panels = traces.map(({ xaxis, yaxis }) => [xaxis, yaxis]);
    return traces.every(({ visible }) => visible === false) && JSON.stringify([panels, layout], (key, value) => (key === "range" ? null : value));
  }

  // A canvas must be painted again when its window moves to a screen with finer pixels.
  function watchPixels() {
    const changed = () => (dispatchEvent(new Event("selector:pixels")), watchPixels());
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, { once: true });
  }
  watchPixels();

  selector.Plot = function Plot(given) {
    const { id, figure, marks, message } = selector.useShown(given);
    const [box, graph, layer, latest] = [useRef(), useRef(), useRef(), useRef({})];
    const [canvas, labels] = useMemo(() => ["canvas", "div"].map((tag) => Object.assign(document.createElement(tag), { className: "own" })), []);
    latest.current.marks = marks;

    function redrawn() {
      const { figure, _fullLayout: layout } = graph.current;
      selector.painting.paint(canvas, figure, layout);
      selector.labels.write(labels, figure, layout);
      if (!canvas.isConnected) graph.current.append(canvas, labels);
      place();
    }

    function place() {
      const rings = graph.current._fullLayout ? (latest.current.marks ?? []).flatMap((mark) => ring(graph.current, mark)) : [];
      layer.current.replaceChildren(...rings);
      const row = layer.current.querySelector(".row");
      if (row) selector.reveal(row, box.current.previousElementSibling.offsetHeight);
    }

    // Every plot is measured before any is drawn, so that the page is laid out once.
    function draw() {
      const { figure } = latest.current, { clientWidth: width, clientHeight: height } = box.current;
      if (figure && width) queueMicrotask(() => drawAt(figure, width, figure.layout.height ?? height));
    }

    function drawAt(figure, width, height) {
      const { drawnAt } = latest.current;
      if (drawnAt?.figure === figure && drawnAt.width === width && drawnAt.height === height) return;
      latest.current.drawnAt = { figure, width, height };
      const layout = drawnAt?.figure === figure ? graph.current.layout : structuredClone(selector.labels.forPlotly(figure.layout));
      graph.current.figure = figure;
      const drawn = handOver({ ...layout, width, height }).then(redrawn);
      selector.drawing.add(drawn);
      drawn.finally(() => selector.drawing.delete(drawn));
      if (drawnAt) return;
      graph.current.on("plotly_click", click);
      for (const zoom of ["plotly_relayouting", "plotly_relayout"]) graph.current.on(zoom, () => latest.current.answers && redrawn());
      graph.current.addEventListener("pointerenter", () => latest.current.answers || handOver(graph.current.layout, true));
      // plotly would take a swipe for a zoom. Unaware of it, it lets the page scroll, and gets a tap as a click.
      graph.current.addEventListener("touchstart", (touch) => touch.stopPropagation(), { capture: true, passive: true });
      graph.current.addEventListener("zoom-out", drawAfresh);
      addEventListener("selector:pixels", redrawn);
      graph.current.addEventListener("mousedown", ({ detail: clicks }) => {
        if (clicks === 2) addEventListener("mouseup", () => setTimeout(drawAfresh), { once: true });
      });
    }

    function handOver(layout, pointedAt = graph.current.matches(":hover")) {
      const traces = selector.painting.forPlotly(graph.current.figure, pointedAt), before = latest.current.frame;
      Object.assign(latest.current, { answers: pointedAt, frame: frameOf(traces, layout) });
      if (!before || before !== latest.current.frame) return Plotly.react(graph.current, traces, layout, CONFIG);
      const moved = Object.keys(layout).filter((name) => `${layout[name].range}` !== `${graph.current.layout[name].range}`);
      graph.current.data = traces;
      return Plotly.relayout(graph.current, Object.fromEntries(moved.map((name) => [`${name}.range`, layout[name].range])));
    }

    function drawAfresh() {
      latest.current.drawnAt = {};
      draw();
    }

    // Waiting for the rest of the reply to be in the page lets the figure be drawn once, at its final size.
    useLayoutEffect(() => {
      latest.current.figure = figure;
      queueMicrotask(draw);
    }, [figure, message]);
    useLayoutEffect(() => queueMicrotask(place), [marks]);
    useEffect(() => {
      const observer = new ResizeObserver(() => requestAnimationFrame(draw));
      observer.observe(box.current);
      return () => observer.disconnect();
    }, []);

    return h(
      "div",
      { id, className: message ? "plot explained" : "plot", ref: box, style: { height: figure?.layout.height } },
      h("div", { className: "graph", ref: graph }),
      h("div", { className: "marks", ref: layer }),
      selector.build(message),
    );
  };
})();
