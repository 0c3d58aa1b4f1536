"""Each column's type, distribution, gaps and use; and for one column, its filter and reference level."""

import numpy as np

from selector.analysis.analysis import Analysis
from selector.analysis.audit import profiles
from selector.analysis.spec import Filter
from selector.figures.data import distribution
from selector.terms.columns import StrayText, day_name, level_name
from selector.terms.profile import Profile
from selector.ui.components import (
    Markup,
    Plot,
    Tree,
    button,
    card,
    checkbox,
    el,
    entry,
    field,
    group,
    link,
    long_name,
    markup_view,
    name_cell,
    plot_views,
    prose,
    row,
    select,
    table,
)

MOST_LEVELS_LISTED = 300
MOST_SPARK_BARS = 24
USES = {"forced": "forced in", "candidate": "candidate", "haystack": "haystack"}

LAYOUT = [
    Markup(id="columns", className="card scroll"),
    card(
        Markup(id="column-head", className="card-head"),
        Plot(id="distribution"),
        Markup(id="column-detail", className="scroll"),
    ),
]


def _chosen(analysis: Analysis) -> str:
    name = analysis.spec.view.column
    return name if name and name in analysis.table.columns else analysis.spec.response


def _spark(profile: Profile) -> Tree:
    counts = profile.counts[:MOST_SPARK_BARS]
    bars = "".join(f"M{at} 16h.8v-{16 * count / counts.max():.1f}h-.8z" for at, count in enumerate(counts) if count)
    return el("svg.spark", el("path", d=bars), viewBox=f"0 0 {max(len(counts), 6)} 16", preserveAspectRatio="none")


def _use(analysis: Analysis, name: str) -> Tree:
    spec = analysis.spec
    if name == spec.response or name in spec.roles:
        return el("td.name", "response" if name == spec.response else USES[spec.roles[name]])
    reason = analysis.defaults[1].get(name)
    return el(
        "td.name",
        link("Include", ["include", name, True]),
        prose(f" (left out: {reason})" if reason else " (left out)"),
        title=reason,
    )


def _columns(analysis: Analysis) -> Tree:
    def line(name: str, profile: Profile) -> Tree:
        kinds = {"number": "Date" if profile.kind == "date" else "Number", "category": "Category"}
        if profile.kind == "mixed":
            kinds = {"mixed": "Mixed: choose", **kinds}
        kind = select(
            kinds,
            "number" if profile.kind == "date" else profile.kind,
            ["set_type", name],
            aria_label=f"Type of {name}",
        )
        filtered = name in analysis.spec.data.filters and el("span.badge", "filtered")
        cells = [
            name_cell(name, filtered),
            kind,
            _spark(profile),
            f"{len(profile.levels):,}" if profile.levels else "",
            f"{profile.missing:,}",
            _use(analysis, name),
        ]
        return row(
            cells,
            ["look", "column", name],
            kind="open" if name == _chosen(analysis) else "",
            data_column=name,
            key=name,
        )

    headings = ["Column", "Type", "Distribution", "Levels", "Missing", el("div.left", "Use")]
    return table(headings, (line(name, profile) for name, profile in profiles(analysis).items()))


def _head(analysis: Analysis) -> Tree:
    name = _chosen(analysis)
    return group(
        el("h2", name), el("small", analysis.table.attrs.get("labels", {}).get(name) or "In all of the file's rows")
    )


def _detail(analysis: Analysis) -> Tree:
    name = _chosen(analysis)
    profile, rule = profiles(analysis)[name], analysis.spec.data.filters.get(name, Filter())
    if profile.kind == "mixed":
        choices = (
            button("Treat as missing", ["set_type", name, "number"]),
            button("Use as a category", ["set_type", name, "category"]),
        )
        return group(el("p", prose(str(StrayText(name, profile.strays)))), el("div.line", *choices))
    heading = el(
        "div.line",
        el("h2", "Keep the rows with"),
        rule != Filter() and link("Clear the filter", ["clear_filter", name]),
    )
    if profile.kind == "category":
        return group(_reference(analysis, name), heading, _level_filter(name, profile, rule))
    spell = day_name if profile.kind == "date" else level_name
    ends = (
        field(
            words,
            entry(
                None if (end := getattr(rule, side)) is None else spell(end),
                ["filter_range", name, side],
                id=f"filter-{side}",
                placeholder="2024-12-31" if profile.kind == "date" else "any",
            ),
        )
        for side, words in (("least", "at least"), ("most", "at most"))
    )
    return group(heading, el("div.line", *ends))


def _reference(analysis: Analysis, name: str) -> Tree:
    if levels := analysis.problem.coding.levels.get(name):
        menu = select({level: level for level in sorted(levels)}, levels[0], ["set_reference", name], id="reference")
        return field(
            "Reference level", menu, title="Coefficients are differences from this level. The fit is the same."
        )
    return None


def _level_filter(name: str, profile: Profile, rule: Filter) -> Tree:
    listed = np.sort(np.argsort(-profile.counts, kind="stable")[:MOST_LEVELS_LISTED])
    levels = (
        el(
            "li",
            el(
                "label",
                checkbox(rule.levels is None or level in rule.levels, ["filter_level", name, level]),
                long_name(level),
            ),
            el("small", f"{count:,}"),
            link("only", ["filter_only", name, level]),
            data_name=level,
        )
        for level, count in ((profile.levels[at], profile.counts[at]) for at in listed)
    )
    rest = len(profile.levels) - len(listed)
    return group(el("ul", *levels, id="levels"), rest > 0 and el("p.small", f"{rest:,} rarer values are not listed."))


VIEWS = [
    markup_view("columns", _columns, lambda a: (a.problem_key, a.spec.roles, _chosen(a))),
    markup_view("column-head", _head),
    markup_view("column-detail", _detail),
    *plot_views(
        "distribution", lambda a: distribution(_chosen(a), profiles(a)[_chosen(a)]), lambda a: (a.typed_key, _chosen(a))
    ),
]
