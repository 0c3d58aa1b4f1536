// What a person would see as broken: a page that scrolls sideways, and words or controls cut off or lying on others.
const faults = [];
const named = (element) => `${element.closest("[id]")?.id} ${element.tagName} "${element.textContent.slice(0, 24)}"`;
const root = document.documentElement;
if (root.scrollWidth > root.clientWidth + 1) faults.push(`the page is ${root.scrollWidth} px wide`);

function boxInSight(element) {
  let { left, right, top, bottom } = element.getBoundingClientRect();
  for (let outer = element.parentElement; outer !== document.body && scope.contains(outer); outer = outer.parentElement) {
    const [style, box] = [getComputedStyle(outer), outer.getBoundingClientRect()];
    if (style.overflowX === "visible") {
      const spills = right > box.right + 2 || bottom > box.bottom + 2;
      if (outer.matches(".card, header, aside") && spills && right > left && bottom > top) faults.push(`${named(element)} spills from its box`);
      continue;
    }
    if (style.overflowX === "hidden" && style.textOverflow !== "ellipsis" && !outer.matches(".parts") && right > box.right + 2) {
      faults.push(`${named(element)} is cut off`);
    }
    [left, right, top, bottom] = [Math.max(left, box.left), Math.min(right, box.right), Math.max(top, box.top), Math.min(bottom, box.bottom)];
  }
  return { element, left, right, top, bottom };
}

const scope = document.querySelector("dialog[open], :popover-open") ?? document.body;
const pieces = [...scope.querySelectorAll("button, select, input, h1, h2, dt, dd, small, .plot, table")]
  .filter((element) => element.checkVisibility({ visibilityProperty: true, contentVisibilityAuto: true }))
  .filter((element) => !element.closest("#notice, #keys, .skip, #heatmap-columns, thead, .ag-root-wrapper"))
  .map(boxInSight)
  .filter(({ left, right, top, bottom }) => right - left > 2 && bottom - top > 2);

function findOverlaps(boxes) {
  boxes.forEach((one, place) => {
    for (const other of boxes.slice(place + 1)) {
      const across = Math.min(one.right, other.right) - Math.max(one.left, other.left);
      const down = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
      if (across > 4 && down > 4 && !one.element.contains(other.element)) faults.push(`${named(one.element)} lies on ${named(other.element)}`);
    }
  });
}

function lettersOf(element) {
  const range = new Range();
  range.selectNodeContents(element);
  return element.matches("span") ? range : element;
}

findOverlaps(pieces);
for (const { element: plot } of pieces.filter(({ element }) => element.matches(".plot"))) {
  if (plot.offsetHeight < 60 && !plot.closest(".scroll")) faults.push(`${named(plot)} has no room`);
  // The box of slanted words is far larger than they are.
  const words = [...plot.querySelectorAll(":is(.cartesianlayer, .infolayer) text:not([transform*='rotate(30']), .own > span")];
  if (!plot.matches(".explained")) findOverlaps(words.map((element) => ({ element, ...lettersOf(element).getBoundingClientRect().toJSON() })));
}
return [...new Set(faults)];
