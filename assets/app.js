// The page's state is one link. What the user does goes to the server with it, one request at a time, and the
// reply holds the next link and the views that changed.
window.selector = (() => {
  const [FIRST_POLLS, FIRST_POLL_MS, POLL_MS, SLOWEST_POLL_MS] = [8, 100, 500, 3000];
  const tab = crypto.getRandomValues(new Uint32Array(3)).join("-");
  const state = { link: null, waiting: null, drawn: {} };
  const drawing = new Set();
  const belowTheFold = new Map();
  let begin, largestFile;
  const laidOut = new Promise((resolve) => (begin = resolve)).then((limit) => (largestFile = limit));
  let queue = [], sent = null, uploads = 0, poll, sentAt, searching, patient, polls = 0, failed = false;

  const set = (id, props) => selector.show(id, props) || window.dash_clientside.set_props(id, props);
  const isIdle = () => !sent?.length && !queue.length && !uploads;

  function send(...actions) {
    queue.push(...actions);
    document.body.classList.toggle("busy", !isIdle());
    if (sent) return;
    clearTimeout(poll);
    [sent, queue, sentAt] = [queue, [], performance.now()];
    polls = sent.length ? 0 : polls + 1;
    const body = JSON.stringify({ ...state, address: location.origin + location.pathname, tab, actions: sent });
    const answer = fetch("respond", { method: "POST", headers: { "Content-Type": "application/json" }, body });
    const reply = answer.then((response) => (response.ok ? response.json() : Promise.reject(response)));
    reply.finally(() => laidOut).then(receive, fail);
  }

  function openAddress() {
    const example = new URLSearchParams(location.search).get("example");
    const action = location.hash ? ["open_link", location.hash.slice(1)] : example ? ["open_example", example] : ["open_home"];
    send(Object.assign(action, { fromAddress: true }));
  }

  // The table of models is not in the page until its script has loaded.
  function isBelow(id) {
    const view = document.getElementById(id);
    return view ? !view.matches(".plot") && view.getBoundingClientRect().top > innerHeight : id === "model-table";
  }

  function receive(reply) {
    const { link, waiting, drawn, updates } = reply;
    // If the address has moved on meanwhile, its entry is not this reply's to write.
    if (location.hash !== `#${link}` && !queue.some((action) => action.fromAddress)) {
      // A link that would not open stays in the history, where Back finds it.
      const arrived = sent.every((action) => action.fromAddress) || !state.link;
      selector.remember(link, !arrived || reply.notice?.kind === "refusal");
    } else if (!history.state) selector.remember(link, false);
    Object.assign(state, { link, waiting, drawn });
    document.body.dataset.screen = reply.screen;
    // Views below the window, such as long tables, follow those in sight.
    const later = Object.keys(updates).filter((id) => belowTheFold.has(id) || isBelow(id));
    for (const [id, props] of Object.entries(updates)) {
      if (later.includes(id)) belowTheFold.set(id, { ...belowTheFold.get(id), ...props });
      else set(id, props);
    }
    if (sent.length || reply.notice || failed) notify(reply.notice);
    [searching, patient, failed] = [reply.searching, reply.patient, false];
    dispatchEvent(new CustomEvent("selector:reply", { detail: reply }));
    finish();
  }

  // Selector's own refusals are plain text. Anything else comes from a proxy, or from nobody.
  async function reasonFor(response, otherwise) {
    return response.headers?.get("Content-Type")?.startsWith("text/plain") ? response.text() : otherwise;
  }

  async function fail(response) {
    const silence = "Selector's server did not answer. Your analysis is safe in this page's address. Try again in a moment.";
    notify({ kind: "refusal", text: await reasonFor(response, silence) });
    document.querySelector("dialog[open]")?.close();
    failed = true;
    finish();
  }

  const nextFrame = () => new Promise(requestAnimationFrame);

  async function finish() {
    const wasPoll = !sent?.length;
    sent = null;
    if (queue.length) return send();
    // React draws before the next frame, and plots may take a little longer.
    await nextFrame();
    await Promise.allSettled(drawing);
    if (isIdle()) dispatchEvent(new Event("selector:shown"));
    if (belowTheFold.size) {
      await nextFrame();
      await new Promise((afterPaint) => setTimeout(afterPaint));
      belowTheFold.forEach((props, id) => set(id, props));
      belowTheFold.clear();
      await nextFrame();
    }
    if (!isIdle()) return;
    // Showing a large search's news takes time from it and from the user, so that is asked for less often.
    // So is all news from a server that many are using.
    clearTimeout(poll);
    const pause = (polls < FIRST_POLLS && !patient ? FIRST_POLL_MS : POLL_MS) + (wasPoll || patient ? 3 * (performance.now() - sentAt) : 0);
    if (searching && !sent) poll = setTimeout(send, failed ? SLOWEST_POLL_MS : Math.min(pause, SLOWEST_POLL_MS));
    document.body.classList.remove("busy");
    dispatchEvent(new Event("selector:settled"));
  }

  function notify(notice) {
    const choices = Object.entries(notice?.choices ?? {}).map(([label, actions]) => ["button", { actions }, label]);
    const close = ["button", { className: "quiet", actions: [["dismiss"]], "aria-label": "Dismiss" }, "✕"];
    const role = notice?.kind === "refusal" ? "alert" : "status";
    const tree = notice && ["div", { className: notice.kind, role }, ["p", {}, ["prose", {}, notice.text]], ...choices, close];
    if (tree || document.querySelector("#notice > div")) set("notice", { tree });
  }

  async function upload(file, action) {
    if (file.size > largestFile && !file.name.endsWith(".selector")) {
      const text = `\`${file.name}\` is larger than the limit of ${largestFile / 1e6} MB. Use a part of the data.`;
      return notify({ kind: "refusal", text });
    }
    uploads++;
    document.body.classList.add("busy");
    const headers = { "File-Name": encodeURIComponent(file.name.toWellFormed()), Tab: tab };
    const tooLarge = "The file is larger than the server in front of Selector accepts. Tell whoever runs it.";
    const answer = await fetch("upload", { method: "PUT", headers, body: file })
      .then(async (response) => {
        const error = await reasonFor(response, null);
        return error ? { error } : response.json().catch((fault) => (response.status === 413 ? { error: tooLarge } : Promise.reject(fault)));
      })
      .catch(() => ({ error: `\`${file.name}\` could not be sent. Check that it is a file, and that Selector is running.` }));
    uploads--;
    if (answer.link) return send(["open_link", answer.link]);
    if (!answer.error) return send([action, { kind: "upload", id: answer.id, name: file.name }]);
    notify({ kind: "refusal", text: answer.error });
    if (!sent) finish();
  }

  function save(blob, name) {
    const anchor = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
    anchor.click();
    setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
  }

  // Actions that need no server. Other scripts add theirs.
  const inThePage = {
    dismiss: () => notify(null),
  };
  const act = (actions) => (actions[0][0] in inThePage ? inThePage[actions[0][0]](...actions[0].slice(1)) : send(...actions));

  addEventListener("popstate", openAddress);
  addEventListener("pageshow", ({ persisted }) => persisted && searching && send());
  addEventListener("pagehide", () => navigator.sendBeacon(`leave/${tab}`));
  window.dash_clientside = { ...window.dash_clientside, selector: { begin } };
  openAddress(); // The server works on it while Dash lays the page out.
  const where = () => ({ link: state.link, tab });
  return { act, upload, drawing, notify, where, save, inThePage };
})();
