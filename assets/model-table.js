// Ties the table of models to the selected model, both ways.
(() => {
  const { useEffect, useRef } = React;

  // The digits that matter, as in `selector/figures/numbers.py`. No decimals means five significant digits.
  const formats = new Map();
  function figure(value, decimals) {
    if (value === null || value === undefined) return "–";
    if (!formats.has(decimals)) {
      const digits = decimals ? { minimumFractionDigits: decimals, maximumFractionDigits: decimals } : { maximumSignificantDigits: 5 };
      formats.set(decimals, new Intl.NumberFormat("en-US", { ...digits, signDisplay: "negative" }));
    }
    return formats.get(decimals).format(value).replace("-", "−");
  }
  window.dashAgGridFunctions = { figure };

  function show(api, { selected, unlisted }) {
    if (unlisted.length || api.getPinnedTopRowCount()) api.setGridOption("pinnedTopRowData", unlisted);
    const node = api.getRowNode(selected);
    if (node) api.ensureNodeVisible(node);
  }

  selector.TableSelection = function TableSelection(props) {
    const [latest, grid] = [useRef(), useRef()];
    latest.current = props;
    useEffect(() => {
      dash_ag_grid.getApiAsync(props.grid).then((api) => {
        grid.current = api;
        const choose = ({ data }) => selector.act([["select", data.id]]);
        api.addEventListener("rowClicked", choose);
        api.addEventListener("cellKeyDown", (press) => press.event.key === "Enter" && choose(press));
        show(api, latest.current);
      });
    }, []);
    useEffect(() => void (grid.current && show(grid.current, props)), [props.selected, props.unlisted]);
    return null;
  };
})();
