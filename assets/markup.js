// Markup: draws a tree of [tag, attributes, ...children] from the server. Strings are only ever text.
(() => {
  const { createElement: h, Fragment, useEffect, useLayoutEffect, useRef, useState } = React;
  const PAUSE_MS = 1000;

  // A field shows what the user chose until the server has answered, and then what the server says.
  // Text that the user composed is sent only by Enter, and stays to be corrected.
  function useDraft(value, keptIfRefused) {
    const [draft, setDraft] = useState(null);
    useEffect(() => {
      if (!draft?.sent) return;
      const refused = () => keptIfRefused && document.querySelector("#notice .refusal");
      const clear = () => setDraft(refused() ? { value: draft.value } : null);
      addEventListener("selector:settled", clear);
      return () => removeEventListener("selector:settled", clear);
    }, [draft]);
    return [draft ? draft.value : value, setDraft, draft];
  }

  function Field({ tag, action, choices, composed, prose, value: given, ...props }) {
    const [value, setDraft, draft] = useDraft(given ?? null, composed);
    // Prose is too much to lose, so it is also sent at each pause in the typing.
    useEffect(() => {
      if (!prose || !draft || draft.sent) return;
      const pause = setTimeout(selector.act, PAUSE_MS, [[...action, draft.value]]);
      return () => clearTimeout(pause);
    }, [draft]);
    const submit = (value) => {
      setDraft({ value, sent: true });
      selector.act([[...action, value]]);
    };
    if (tag === "select") {
      const options = choices.map(([choice, label], at) => h("option", { key: at, value: `${choice}` }, label));
      return h(tag, { ...props, value: `${value}`, onChange: (e) => submit(choices[e.target.selectedIndex][0]) }, options);
    }
    if (props.type === "checkbox") return h(tag, { ...props, checked: value, onChange: (e) => submit(e.target.checked) });
    if (props.type === "range") return h(tag, { ...props, value, onChange: (e) => submit(e.target.valueAsNumber) });
    const commit = () => draft && !draft.sent && submit(value);
    const onKeyDown = (e) => (e.key === "Enter" && tag === "input" ? commit() : e.key === "Escape" && setDraft(null));
    const onChange = (e) => setDraft({ value: e.target.value });
    return h(tag, { ...props, value, onChange, onKeyDown, onBlur: composed ? null : commit, autoComplete: "off", spellCheck: false });
  }

  function Finder({ finds, ...props }) {
    const [query, setQuery] = useState("");
    const show = (words) => {
      for (const item of document.querySelector(finds)?.children ?? []) {
        item.hidden = !item.dataset.name.toLowerCase().includes(words.trim().toLowerCase());
      }
    };
    useLayoutEffect(() => {
      show(query);
      return () => show("");
    });
    return h("input", { ...props, value: query, onChange: (e) => setQuery(e.target.value) });
  }

  function pressable(tag, actions) {
    const onClick = (e) => {
      const control = e.target.closest("button, select, input, label");
      if (!control || control === e.currentTarget) selector.act(actions);
    };
    const onKeyDown = (e) => e.key === "Enter" && e.target === e.currentTarget && selector.act(actions);
    return tag === "button" ? { onClick } : { onClick, onKeyDown };
  }

  function build(node) {
    if (!Array.isArray(node)) return node;
    const [tag, { actions, upload, ...props }, ...children] = node;
    if (tag === "prose") {
      return h(Fragment, null, ...children[0].split("`").map((part, at) => (at % 2 ? h("code", null, part) : part)));
    }
    if (tag === "moment") return new Date(1000 * props.at).toLocaleDateString("en-GB", { dateStyle: "medium" });
    if (tag === "table-selection") return h(selector.TableSelection, props);
    if (props.action) return h(Field, { tag, ...props });
    if (props.finds) return h(Finder, props);
    if (actions) Object.assign(props, pressable(tag, actions));
    if (upload) {
      props.onChange = ({ target }) => {
        if (target.files.length) selector.upload(target.files[0], upload);
        target.value = "";
      };
    }
    return h(tag === "group" ? Fragment : tag, props, ...children.map(build));
  }

  // Scrolls the nearest scrolling box, and never the page.
  selector.reveal = (element, covered = 0) => {
    const box = element?.closest(".scroll");
    if (!box) return;
    const [inner, outer] = [element.getBoundingClientRect(), box.getBoundingClientRect()];
    if (inner.top < outer.top + covered) box.scrollTop -= outer.top + covered - inner.top + 4;
    else if (inner.bottom > outer.top + box.clientHeight) box.scrollTop += inner.bottom - outer.top - box.clientHeight + 4;
  };

  // A box that scrolls must be within reach of the keyboard, even if it holds no control.
  function reachable(region) {
    for (const box of [region, ...region.querySelectorAll(".scroll")].filter((box) => box.matches(".scroll"))) {
      if (box.querySelector("button, a, select, input, tbody [tabindex]")) box.removeAttribute("tabindex");
      else box.tabIndex = 0;
    }
  }

  // Dash tells every component of every change, at 2 ms a change. Ours are told directly, and drawn in one pass.
  const setters = new Map();
  selector.show = (id, props) => Boolean(setters.get(id)?.(props));
  selector.useShown = (given) => {
    const store = useRef({ shown: null }).current;
    const subscribe = React.useCallback((redraw) => {
      setters.set(given.id, (props) => ((store.shown = { ...store.shown, ...props }), redraw(), true));
      return () => setters.delete(given.id);
    }, []);
    return { ...given, ...React.useSyncExternalStore(subscribe, () => store.shown) };
  };

  selector.inThePage.focus_on = (css) => {
    const target = document.querySelector(css);
    if (!target.matches("button")) target.tabIndex = -1;
    target.focus();
  };

  selector.Card = function Card(given) {
    const { id, className = "", children } = selector.useShown(given);
    return h("section", { id, className: `card ${className}` }, children);
  };

  selector.build = build;
  selector.Markup = function Markup(given) {
    const { id, className, tree } = selector.useShown(given);
    const ref = useRef();
    // A table opens at its top; only a change of selection within it scrolls.
    const before = useRef();
    useEffect(() => {
      const row = ref.current.querySelector("tr[aria-selected=true]");
      if (before.current?.rows && row !== before.current.row) selector.reveal(row, 24);
      reachable(ref.current);
      before.current = { row, rows: ref.current.querySelector("tr") };
    }, [tree]);
    return h("div", { id, className, ref }, React.useMemo(() => build(tree), [tree]));
  };
})();
