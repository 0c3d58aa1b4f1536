// Presenter mode and the keys. The server says whether to present and which view to enlarge; only the page knows
// which views there are, and how large the window is.
(() => {
  const ALL = "all", NARROWEST_WITH_SIDEBAR = 980, NARROWEST_PRESENTED = 600;
  const ROOM = { one: [730, 548], all: [1000, 640], allInLesson: [1100, 640] }; // What must fit, before zooming.
  const ABOVE = ".part-top, #diagnosed-model, :has(> #walk-options)"; // Cards of controls, which are not views.
  let stage = {}, views = [], shown = null;

  const nameOf = (card) => card.id || (card.querySelector(".plot[id]") ?? [...card.querySelectorAll("div[id]")].at(-1)).id;
  const holds = (card, id) => id && (card.id === id || card.contains(document.getElementById(id)));

  function arrange() {
    const { body } = document;
    const presenting = stage.presenting && innerWidth >= NARROWEST_PRESENTED; // A link from the room may open on a phone.
    const before = document.querySelector("[data-focus]");
    for (const marked of document.querySelectorAll("[data-focus], [data-holds-focus]")) {
      delete marked.dataset.focus;
      delete marked.dataset.holdsFocus;
    }
    body.classList.toggle("presenting", !!presenting);
    body.classList.toggle("teaching", !!stage.teaching);
    body.dataset.veiled = stage.veiled ?? "";
    if (!presenting && !stage.teaching) return body.classList.remove("enlarging");

    body.classList.add("measuring");
    views = [...document.querySelectorAll("#fold .card")].filter((card) => card.checkVisibility() && !card.matches(ABOVE));
    body.classList.remove("measuring");
    const named = views.find((card) => holds(card, stage.enlarged));
    const usual = presenting && stage.enlarged !== ALL && (views.find((card) => card.querySelector(".plot")) ?? views[0]);
    shown = named || usual || null;
    if (shown) shown.dataset.focus = "";
    for (let box = shown?.parentElement; box?.closest("#fold"); box = box.parentElement) box.dataset.holdsFocus = "";
    body.classList.toggle("enlarging", !!(presenting && shown));

    const [width, height] = shown ? ROOM.one : stage.teaching ? ROOM.allInLesson : ROOM.all;
    body.style.setProperty("--zoom", Math.max(1, Math.min(innerWidth / width, innerHeight / height)).toFixed(2));
    if (shown !== before) {
      scrollTo(0, 0);
      if (innerWidth >= NARROWEST_WITH_SIDEBAR) shown?.scrollIntoView({ block: "nearest" });
    }
  }

  selector.Stage = function Stage({ tree }) {
    React.useLayoutEffect(() => {
      stage = tree ?? {};
      arrange();
    }, [tree]);
    return null;
  };

  // R goes back to the link that was opened or, if none was, to where the lesson or the presentation began.
  const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
  let began = "", screen;
  if (!reloaded || !sessionStorage.opened) sessionStorage.opened = location.hash.slice(1);
  addEventListener("popstate", ({ state }) => {
    if (!state) sessionStorage.opened = location.hash.slice(1); // A pasted link: the page's own entries have a state.
  });
  addEventListener("selector:settled", () => {
    began = stage.presenting || stage.teaching ? began || selector.where().link : "";
  });
  addEventListener("resize", arrange);
  new MutationObserver(() => {
    if (screen !== document.body.dataset.screen) arrange();
    screen = document.body.dataset.screen;
  }).observe(document.body, { attributeFilter: ["data-screen"] });

  Object.assign(selector.inThePage, {
    turn_view(by) {
      const names = [...views.map(nameOf), ALL];
      const at = shown ? views.indexOf(shown) : views.length;
      selector.act([["look", "enlarged", names.at((at + by) % names.length)]]);
    },
    reset_to_link() {
      const kept = [["keep_lesson", selector.where().link], ["look", "presenting", !!stage.presenting]];
      selector.act([["open_link", sessionStorage.opened || began], ...kept]);
    },
  });

  // Nothing fires while text is typed. A key on show wins over a menu that still has the focus from the last click.
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || !key) return;
    const kept = !stage.presenting && !stage.teaching ? ", select" : key.startsWith("Arrow") ? ", [type=range], [role=grid]" : "";
    if (target.closest?.(`textarea, input:not([type=checkbox], [type=range], [type=file])${kept}`)) return;
    if (document.querySelector("dialog[open]")) return;
    const name = key.length === 1 ? key.toUpperCase() : key;
    const button = [...document.querySelectorAll("#keys button")].find((b) => b.ariaKeyShortcuts.split(" ").includes(name));
    if (!button) return;
    event.preventDefault();
    if (!event.repeat) button.click();
  });
  // Enter ends the typing, so that the keys work again.
  addEventListener("keyup", ({ key, target }) => {
    if (key === "Enter" && target.matches?.(".presenting input[type=text], #noise-count")) target.blur();
  });
})();
