// The page's state is one link. What the user does goes to the server with it, one request at a time, and the
// reply holds the next link and the views that changed.
window.selector = (() => {
  const POLL_MS = 500;
  const tab = crypto.getRandomValues(new Uint32Array(3)).join("-");
  const state = { link: null, waiting: null, drawn: {} };
  const drawing = new Set();
  let queue = [], sent = null, uploads = 0, poll, largestFile, serial = 0, sentAt, searching;

  const set = (id, props) => window.dash_clientside.set_props(id, props);
  const isIdle = () => !sent?.length && !queue.length && !uploads;

  function send(...actions) {
    queue.push(...actions);
    document.body.classList.toggle("busy", !isIdle());
    if (sent) return;
    clearTimeout(poll);
    [sent, queue, sentAt] = [queue, [], performance.now()];
    set("request", { data: { ...state, tab, actions: sent, serial: ++serial } });
  }

  function openAddress() {
    const example = new URLSearchParams(location.search).get("example");
    send(location.hash ? ["open_link", location.hash.slice(1)] : example ? ["open_example", example] : ["open_home"]);
  }

  function receive(reply, limit) {
    largestFile = limit;
    if (!reply) return openAddress();
    const { link, waiting, drawn, updates } = reply;
    if (location.hash !== `#${link}`) {
      // A link that would not open stays in the history, where Back finds it.
      const arrived = sent.every(([name]) => ["open_link", "open_home"].includes(name)) || !state.link;
      history[arrived && !reply.notice ? "replaceState" : "pushState"](null, "", `${location.pathname}#${link}`);
    }
    Object.assign(state, { link, waiting, drawn });
    document.body.dataset.screen = reply.screen;
    for (const [id, props] of Object.entries(updates)) set(id, props);
    if (sent.length || reply.notice) notify(reply.notice);
    searching = reply.searching;
    finish();
  }

  function resolved(callback, result) {
    if (!result.error || !callback.output?.includes("reply.data")) return;
    notify({ kind: "refusal", text: "Selector's server did not answer. Check that it is running, then try again." });
    searching = false;
    finish();
  }

  function finish() {
    sent = null;
    if (queue.length) return send();
    // React draws before the next frame, and plots may take a little longer.
    requestAnimationFrame(async () => {
      await Promise.allSettled(drawing);
      if (!isIdle()) return;
      // Showing a large search's news takes time from it and from the user, so that is asked for less often.
      clearTimeout(poll);
      if (searching && !sent) poll = setTimeout(send, Math.min(POLL_MS + 3 * (performance.now() - sentAt), 3000));
      document.body.classList.remove("busy");
      dispatchEvent(new Event("selector:settled"));
    });
  }

  function notify(notice) {
    const choices = Object.entries(notice?.choices ?? {}).map(([label, actions]) => ["button", { actions }, label]);
    const close = ["button", { className: "quiet", actions: [["dismiss"]], "aria-label": "Dismiss" }, "✕"];
    const role = notice?.kind === "refusal" ? "alert" : "status";
    const tree = notice && ["div", { className: notice.kind, role }, ["p", {}, ["prose", {}, notice.text]], ...choices, close];
    if (tree || document.querySelector("#notice > div")) set("notice", { tree });
  }

  async function upload(file, action) {
    if (file.size > largestFile) {
      const text = `\`${file.name}\` is larger than the limit of ${largestFile / 1e6} MB. Use a part of the data.`;
      return notify({ kind: "refusal", text });
    }
    uploads++;
    document.body.classList.add("busy");
    const answer = await fetch("upload", { method: "PUT", body: file })
      .then((response) => response.json())
      .catch(() => ({ error: `\`${file.name}\` could not be sent. Check that it is a file, and that Selector is running.` }));
    uploads--;
    if (!answer.error) return send([action, { kind: "upload", id: answer.id, name: file.name }]);
    notify({ kind: "refusal", text: answer.error });
    if (!sent) finish();
  }

  const inThePage = {
    dismiss: () => notify(null),
    download: () => set("download-request", { data: { link: state.link, serial: ++serial } }),
  };
  const act = (actions) => (actions[0][0] in inThePage ? inThePage[actions[0][0]]() : send(...actions));

  addEventListener("popstate", openAddress);
  addEventListener("pagehide", () => navigator.sendBeacon(`leave/${tab}`));
  window.dash_clientside = { ...window.dash_clientside, selector: { receive } };
  return { act, upload, resolved, drawing };
})();
