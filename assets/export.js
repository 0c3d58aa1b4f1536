// Export: fetches a file from the server, or makes a picture of a plot, and hands it to the browser to save.
(() => {
  const POLL_MS = 400, PATIENCE_MS = 400, PNG_SCALE = 3, LEAST_WIDTH = 480, LEAST_HEIGHT = 320, ACCENT = "#c2410c";
  const refuse = (text) => {
    document.querySelector("#export-menu").hidePopover();
    selector.notify({ kind: "refusal", text });
  };
  const element = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };
  const button = (label, onclick) => element("button", { type: "button", onclick }, label);

  function nameOf(response) {
    const header = response.headers.get("Content-Disposition"), encoded = header.match(/filename\*=UTF-8''(.+)/);
    return encoded ? decodeURIComponent(encoded[1]) : header.match(/filename="?(.*?)"?$/)[1];
  }

  function explainDetour(reason) {
    if (!reason) return;
    const text = `The script cannot start from the original file, because ${decodeURIComponent(reason)}. It reads the model's data instead.`;
    selector.notify({ kind: "news", text, choices: { "Save the model's data": [["export", "model-data.csv"]] } });
  }

  async function download(file) {
    if (document.body.classList.contains("exporting")) return;
    document.body.classList.add("exporting");
    // What was just clicked belongs in the file.
    if (document.body.matches(".busy")) await new Promise((go) => addEventListener("selector:settled", go, { once: true }));
    const order = { ...selector.where(), file, waits: true }, status = document.querySelector("#export-status");
    const [bar, words] = [element("progress"), element("span", {}, "Preparing the file…")];
    const skip = button("Export without it", () => (order.waits = false));
    let waited = false, cancelled = false;
    const cancel = button("Cancel", () => (cancelled = true));
    const showing = setTimeout(() => {
      status.prepend(bar, words);
      document.querySelector("#export-menu").togglePopover(true);
    }, PATIENCE_MS);
    try {
      while (!cancelled) {
        const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(order) };
        const response = await fetch("export", request);
        if (response.headers.has("Content-Disposition")) {
          const blob = await response.blob();
          if (cancelled) return;
          selector.save(blob, nameOf(response));
          return explainDetour(response.headers.get("Selector-Detour"));
        }
        if (response.headers.get("Content-Type").startsWith("text/plain")) return refuse(await response.text());
        const { error, done, total } = await response.json();
        if (error) return refuse(error);
        words.textContent = `Cross-validating${total ? `: ${done} of ${total} folds` : "…"}`;
        if (total) bar.value = done / total;
        if (!waited) status.append(...(file.match(/^(report|tables)\./) ? [skip] : []), cancel);
        waited = true;
        await new Promise((go) => setTimeout(go, POLL_MS));
      }
    } catch {
      refuse("The file could not be fetched. Check that Selector is running, then try again.");
    } finally {
      clearTimeout(showing);
      status.replaceChildren();
      document.body.classList.remove("exporting");
      if (waited) navigator.sendBeacon(`leave/${order.tab}-export`);
    }
  }

  // A plot's colours on the page come partly from the style sheet. Those in its figure are meant for white.
  function pictureOf(graph) {
    const area = graph._fullLayout._size, isSheet = graph.closest("#subset-heatmap");
    const [width, height] = [Math.max(graph._fullLayout.width, LEAST_WIDTH), Math.max(graph._fullLayout.height, isSheet ? 0 : LEAST_HEIGHT)];
    const layout = { ...structuredClone(graph.figure.layout), width, height, paper_bgcolor: "white" };
    for (const name in layout) if (layout[name].range) layout[name].range = [...graph._fullLayout[name].range]; // As zoomed.
    const rings = [...graph.parentElement.querySelectorAll(".mark:not(.beyond)")].map((mark) => {
      const [across, up] = [(mark.offsetLeft - area.l) / area.w, 1 - (mark.offsetTop - area.t) / area.h];
      const ring = { xref: "paper", yref: "paper", ysizemode: "pixel", yanchor: up, y0: -7, y1: 7, line: { color: ACCENT } };
      if (mark.matches(".row")) return { ...ring, type: "rect", x0: 0, x1: 1 };
      return { ...ring, type: "circle", xsizemode: "pixel", xanchor: across, x0: -7, x1: 7 };
    });
    layout.shapes = [...(layout.shapes ?? []), ...rings];
    if (isSheet) nameColumns(layout);
    return { data: graph.figure.data, layout };
  }

  // On the page, the heatmap's column names are buttons above it.
  function nameColumns(layout) {
    const names = [...document.querySelectorAll("#heatmap-columns button")].map((name) => name.title);
    const room = 12 + 6.5 * Math.max(...names.map((name) => name.length));
    const upright = room > (layout.width - layout.margin.l) / names.length, top = upright ? room : 26;
    const ticktext = names.map((name) => name.replace(/[&<>$%]/g, (sign) => `&#${sign.charCodeAt(0)};`));
    Object.assign(layout.xaxis, { visible: true, tickvals: [...names.keys()], ticktext, tickangle: upright ? -90 : 0 });
    Object.assign(layout, { margin: { ...layout.margin, t: top, r: 6, b: 6 }, height: layout.height + top + 6 });
  }

  async function savePlot(graph, format) {
    try {
      const picture = pictureOf(graph), { width, height } = picture.layout;
      const options = { format, width, height, scale: format === "png" ? PNG_SCALE : 1, imageDataOnly: true };
      const image = await Plotly.toImage(picture, options);
      const bytes = format === "png" ? Uint8Array.from(atob(image), (byte) => byte.charCodeAt(0)) : image;
      selector.save(new Blob([bytes]), `${graph.parentElement.id}.${format}`);
    } catch {
      refuse("This plot could not be saved as a picture. Try the other format.");
    }
  }

  function listPlots() {
    const shown = [...document.querySelectorAll(".plot:not(.explained) > .graph")].filter((graph) => graph._fullLayout && graph.checkVisibility());
    const lines = shown.map((graph) => {
      const heading = graph.closest(".card")?.querySelector("h2, .card-head select");
      const title = (heading?.selectedOptions?.[0] ?? heading)?.textContent ?? graph.parentElement.id;
      const buttons = ["svg", "png"].map((format) => button(format.toUpperCase(), () => savePlot(graph, format)));
      return element("li", { title }, element("span", {}, title), ...buttons);
    });
    document.querySelector("#export-plots").replaceChildren(...lines);
  }

  addEventListener("beforetoggle", (event) => event.target.id === "export-menu" && event.newState === "open" && listPlots(), true);
  addEventListener("click", (event) => {
    const file = event.target.closest?.("[data-export]")?.dataset.export;
    if (file) download(file);
  });

  selector.inThePage.export = download;
  selector.saveButtons = ["svg", "png"].map((format) => ({
    name: format,
    title: `Save as ${format.toUpperCase()}`,
    icon: { svg: `<svg xmlns="http://www.w3.org/2000/svg" class="format" viewBox="0 0 24 16"><text y="12">${format.toUpperCase()}</text></svg>` },
    click: (graph) => savePlot(graph, format),
  }));
})();
