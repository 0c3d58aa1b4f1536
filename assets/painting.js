// Plain dots, lines and cells are painted on a canvas, over axes that plotly draws. As SVG they would take it several
// times as long. It gets the traces, unseen, once the pointer comes, and so still answers hovers and clicks.
selector.painting = (() => {
  const MOST_AS_SVG = 100;
  const UNPAINTED = /^(type|name|meta|text|hover\w+|[xy]axis)$/;
  const DASHES = { solid: [], dot: [3, 3], dash: [9, 9] };
  const circle = (pen, x, y, r) => pen.arc(x, y, r, 0, 2 * Math.PI);
  const polygon = (...corners) => (pen, x, y, r) => corners.forEach(([across, down]) => pen.lineTo(x + r * across, y + r * down));
  const SHAPES = {
    circle,
    "circle-open": circle,
    diamond: polygon([1.3, 0], [0, 1.3], [-1.3, 0], [0, -1.3]),
    "triangle-up": polygon([-1.15, 0.5], [1.15, 0.5], [0, -1]),
    "triangle-down": polygon([-1.15, -0.5], [1.15, -0.5], [0, 1]),
  };
  const hasOnly = (settings, ...names) => Object.keys(settings).every((name) => names.includes(name) || UNPAINTED.test(name));
  const nth = (setting, at) => (Array.isArray(setting) ? setting[at] : setting);

  function dots(pen, { x, y, marker: { color, size = 6, opacity = 1, symbol = "circle" } }, across, up, presenting) {
    // Faint points vanish on a wall.
    Object.assign(pen, { fillStyle: color, strokeStyle: color, globalAlpha: presenting ? Math.max(opacity, 0.9) : opacity });
    x.forEach((_, at) => {
      if (x[at] === null || y[at] === null) return;
      pen.beginPath();
      SHAPES[nth(symbol, at)](pen, across.c2p(x[at]), up.c2p(y[at]), nth(size, at) / 2);
      nth(symbol, at).endsWith("open") ? pen.stroke() : pen.fill();
    });
  }

  function line(pen, { x, y, line: { color, width = 2, dash = "solid" } }, across, up, presenting) {
    Object.assign(pen, { strokeStyle: color, lineWidth: presenting ? 2 : width, lineJoin: "round" });
    pen.setLineDash(DASHES[dash]);
    pen.beginPath();
    const isGap = (at) => x[at] === null || y[at] === null;
    x.forEach((_, at) => isGap(at) || pen[isGap(at - 1) ? "moveTo" : "lineTo"](across.c2p(x[at]), up.c2p(y[at])));
    pen.stroke();
  }

  function cells(pen, { z, xgap, ygap, zmin, zmax, colorscale: [[, low], [, high]] }, across, up) {
    function extent(axis, at, gap) {
      const ends = [at - 0.5, at + 0.5].map((edge) => Math.round(axis.c2p(edge)));
      return [Math.min(...ends) + gap / 2, Math.max(Math.abs(ends[1] - ends[0]) - gap, 1)];
    }
    const columns = (z[0] ?? []).map((_, column) => extent(across, column, xgap));
    let shade;
    z.forEach((values, row) => {
      const [top, height] = extent(up, row, ygap);
      values.forEach((value, column) => {
        if (value === null) return;
        if (value !== shade) pen.fillStyle = `color-mix(in srgb, ${high} ${(100 * (value - zmin)) / (zmax - zmin)}%, ${low})`;
        shade = value;
        pen.fillRect(columns[column][0], top, columns[column][1], height);
      });
    });
  }

  // None if the trace asks for anything that only plotly draws.
  function brushFor(trace) {
    const { type, mode, marker, line: style } = trace;
    if (marker?.opacity === 0) return () => {};
    if (type === "heatmap") {
      const isPlain = hasOnly(trace, "z", "xgap", "ygap", "zmin", "zmax", "colorscale", "showscale");
      return isPlain && !trace.showscale && trace.colorscale.length === 2 && trace.hoverinfo === "skip" && cells;
    }
    if (type !== "scatter" || !hasOnly(trace, "x", "y", "mode", "marker", "line")) return null;
    if (mode === "lines") return style?.color && hasOnly(style, "color", "width", "dash") && (style.dash ?? "solid") in DASHES && line;
    if (mode !== "markers" || typeof marker?.color !== "string" || marker.line?.width) return null;
    return hasOnly(marker, "color", "size", "opacity", "symbol", "line") && [marker.symbol ?? "circle"].flat().every((name) => name in SHAPES) && dots;
  }

  // The canvas lies over plotly's traces, so beside any of those it takes only clouds of dots.
  function brushesFor({ data, layout }) {
    const brushes = data.map((trace) => !layout.showlegend && brushFor(trace));
    return brushes.every(Boolean) ? brushes : brushes.map((brush, at) => brush === dots && data[at].x.length > MOST_AS_SVG && brush);
  }

  function forPlotly(figure, pointedAt) {
    const brushes = brushesFor(figure);
    const unseen = (trace) => (pointedAt && trace.hoverinfo !== "skip" ? trace.type === "scatter" && { mode: "none" } : { visible: false });
    return figure.data.map((trace, at) => ({ ...trace, ...(brushes[at] && unseen(trace)) }));
  }

  function paint(canvas, figure, layout) {
    const brushes = brushesFor(figure), presenting = document.body.matches(".presenting");
    const scale = brushes.some(Boolean) ? devicePixelRatio * (presenting ? document.body.style.getPropertyValue("--zoom") : 1) : 0;
    Object.assign(canvas, { width: Math.round(layout.width * scale), height: Math.round(layout.height * scale) });
    Object.assign(canvas.style, { width: `${layout.width}px`, height: `${layout.height}px` });
    const pen = canvas.getContext("2d");
    figure.data.forEach((trace, at) => {
      if (!brushes[at]) return;
      const [across, up] = ["x", "y"].map((letter) => layout[`${letter}axis${trace[`${letter}axis`]?.slice(1) ?? ""}`]);
      pen.save();
      pen.scale(scale, scale);
      pen.translate(across._offset, up._offset);
      pen.beginPath();
      pen.rect(0, 0, across._length, up._length);
      pen.clip();
      brushes[at](pen, trace, across, up, presenting);
      pen.restore();
    });
  }

  return { forPlotly, paint };
})();
