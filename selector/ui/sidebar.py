"""The sidebar: the response, the goal, each term's role, and the options."""

from collections.abc import Iterator

from selector.analysis.analysis import BEST_OF_EACH_SIZE, MOST_TERMS_SHOWN_IN_FULL, Analysis
from selector.analysis.families import response_kind
from selector.analysis.goals import GOALS
from selector.errors import counted
from selector.search.engines import MOST_TERMS_LISTED, is_few
from selector.terms.families import FAMILIES
from selector.ui.components import (
    Markup,
    Tree,
    button,
    checkbox,
    el,
    entry,
    field,
    group,
    link,
    long_name,
    markup_view,
    prose,
    select,
)
from selector.ui.learn_noise import noise_fields

SEARCHABLE_FROM = 13
TRANSFORMS = {
    "none": "As it is",
    "log": "Log",
    "sqrt": "Square root",
    "inverse_sqrt": "1/√y",
    "inverse": "1/y",
    "square": "Square",
}
ROLES = {
    "forced": "Key: forced in",
    "candidate": "Promising: candidate",
    "haystack": "Haystack: searched last",
    "out": "Out",
}
SIGNS = {None: "None", 1: "Positive", -1: "Negative"}
CONVENTIONS = {"r": "R", "statsmodels": "statsmodels", "sas": "SAS"}
TIME_LIMITS = {10: "10 seconds", 60: "1 minute", 600: "10 minutes"}

LAYOUT = [Markup(id="question"), Markup(id="predictors"), Markup(id="options")]


def _question(analysis: Analysis) -> Tree:
    spec = analysis.spec
    goals: dict = {None: "Not set", **{name: goal.label for name, goal in GOALS.items()}}
    return group(
        el(
            "label",
            el("h2", "Response"),
            select({name: name for name in analysis.table}, spec.response, ["set_response"], id="response"),
        ),
        *_family(analysis),
        field("Goal", select(goals, spec.goal, ["set_goal"], id="goal"), title="Sets a suitable criterion and method"),
    )


def _family(analysis: Analysis) -> Iterator[Tree]:
    spec, (suited, events) = analysis.spec, response_kind(analysis, analysis.spec.response)
    if len(families := {name: FAMILIES[name].label for name in [*suited, spec.family]}) > 1:
        hint = "Logistic is for yes and no, and Poisson for counts"
        yield field("Model", select(families, spec.family, ["set_family"], id="family"), title=hint)
    if spec.family == "gaussian":
        guide = link(
            "Box-Cox", ["look", "screen", "explore"], ["look", "diagnostic", "box_cox"], title="Which transform?"
        )
        yield el(
            "div.line", field("Scale", select(TRANSFORMS, spec.transform, ["set_transform"], id="transform")), guide
        )
    elif spec.family == "binomial":
        rest = " against the rest" * (len(events) > 2)
        choices = {event: f"{event}{rest}" for event in [*events, analysis.problem.event]}
        hint = "The value whose probability is modelled"
        yield field("Event", select(choices, analysis.problem.event, ["set_event"], id="event"), title=hint)
    else:
        numeric = {
            name: name for name, kind in analysis.typed.dtypes.items() if kind.kind in "fiu" and name != spec.response
        }
        menu = select({None: "No exposure", **numeric}, spec.exposure, ["set_exposure"], id="exposure")
        yield field("Per", menu, title="The exposure: the time, area or population in which each count arose")
        if analysis.problem.is_overdispersed:
            switch = checkbox(spec.scale_errors, ["set_scale_errors"], id="scale-errors")
            hint = "Scale errors and tests by the dispersion, and rank by QAIC"
            yield el("label.line", switch, "Allow for overdispersion", title=hint)


def _predictors(analysis: Analysis) -> Tree:
    spec = analysis.spec
    names = [name for name in [*analysis.table, *spec.added_terms] if name != spec.response]
    finder = el("input", type="search", placeholder="Find a predictor", aria_label="Find a predictor", finds="#terms")
    return group(
        el("h2", "Predictors", el("small", f"{len(spec.roles):,} of {len(names):,}")),
        len(names) >= SEARCHABLE_FROM and finder,
        el("ul", *(_term(analysis, name) for name in names), id="terms"),
    )


def _term(analysis: Analysis, name: str) -> Tree:
    spec = analysis.spec
    role, is_open = spec.roles.get(name, "out"), spec.view.open_term == name
    marker = name in spec.validation.markers and "divides the rows in Validate"
    reason = role == "out" and (marker or analysis.defaults[1].get(name))
    badges = [{1: "+", -1: "−"}.get(analysis.signs.get(name, 0)), role == "haystack" and "hay"]
    forced = role == "forced"
    variable_label = analysis.table.attrs.get("labels", {}).get(name)
    return el(
        f"li.{role}",
        el(
            "label",
            checkbox(role != "out", ["include", name]),
            long_name(name),
            *(el("span.badge", badge) for badge in badges if badge),
            title=f"{name}: {variable_label}" if variable_label else name,
        ),
        button(
            "forced" if forced else "force",
            ["set_role", name, "candidate" if forced else "forced"],
            kind="force",
            aria_pressed=forced,
            title="In every model. Click to release it." if forced else "Keep this term in every model",
        ),
        button(
            "⋯",
            ["look", "open_term", None if is_open else name],
            kind="more",
            aria_expanded=is_open,
            title="Tier, expected sign, transforms and interactions",
        ),
        reason and el("small.why", prose(reason)),
        is_open and _editor(analysis, name, role),
        key=name,
        data_name=name,
    )


def _editor(analysis: Analysis, name: str, role: str) -> Tree:
    spec, problem = analysis.spec, analysis.problem
    is_column = name in analysis.table.columns
    is_number = is_column and analysis.typed[name].dtype.kind in "fiu"
    functions = [link(word, ["add_function", name, word]) for word in ("log", "sqrt", "square", "cube")]
    partners: dict = {None: "Choose…", **{other: other for other in spec.roles if other != name}}
    has_a_sign = name in problem.terms and len(problem.columns_of([name])) == 1
    return el(
        "div.editor",
        field("Tier", select(ROLES, role, ["set_role", name])),
        has_a_sign and field("Expected sign", select(SIGNS, analysis.signs.get(name), ["set_sign", name])),
        is_number and el("div.line", el("span", "Add"), *functions),
        len(partners) > 1 and field("Interact with", select(partners, None, ["add_interaction", name])),
        el(
            "div.line",
            link("Use only this", ["keep_only", name]),
            is_number and link("As a category", ["set_type", name, "category"], title="For codes, such as 1 to 4"),
            not is_column and link("Delete", ["forget_term", name]),
        ),
    )


def _options(analysis: Analysis) -> Tree:
    spec = analysis.spec
    search, adding = (
        spec.search,
        {"placeholder": "log(x), x^2 or a:b, then Enter", "aria_label": "Add a term", "id": "add-term"},
    )
    listed: dict = {
        "auto": "Automatic",
        **{count: f"{counted(count, 'model')} per size" for count in (1, 3, 5, 10, 25)},
    }
    if is_few(analysis.problem, MOST_TERMS_SHOWN_IN_FULL) or search.n_best == "all":
        listed["all"] = "All subsets"
    automatic = (
        f"Automatic: all subsets up to {MOST_TERMS_LISTED} terms, and then the {BEST_OF_EACH_SIZE} best of each size"
    )
    return group(
        noise_fields(analysis),
        el(
            "details",
            el("summary", "Add terms"),
            entry("", ["add_term"], composed=True, **adding),
            el("div.line", button("All squares", ["add_squares"]), button("All pairs", ["add_pairs"])),
            link("Back to the default predictors", ["reset_terms"]),
            id="more-terms",
        ),
        el(
            "details",
            el("summary", "Options"),
            field("List", select(listed, search.n_best, ["set_search", "n_best"], id="n-best"), title=automatic),
            field(
                "Largest size",
                entry(
                    search.max_size,
                    ["set_search", "max_size"],
                    placeholder=str(analysis.problem.trusted_size or "Any"),
                    id="max-size",
                ),
            ),
            field("Time limit", select(TIME_LIMITS, search.time_limit, ["set_search", "time_limit"])),
            spec.family == "gaussian"
            and field(
                "AIC as in",
                select(CONVENTIONS, spec.convention, ["set_option", "convention"], id="convention"),
                title="Programs print AIC and BIC with different constants. The ranking is the same.",
            ),
            el(
                "label.line",
                checkbox(spec.hierarchy, ["set_hierarchy"]),
                "Hierarchy",
                title="An interaction needs its parts, and a power its lower powers",
            ),
            id="more-options",
        ),
    )


def _predictors_depend_on(analysis: Analysis) -> object:
    spec = analysis.spec
    return (
        analysis.problem_key,
        spec.roles,
        spec.added_terms,
        spec.signs,
        spec.view.open_term,
        sorted(spec.validation.markers),
    )


VIEWS = [
    markup_view("question", _question),
    markup_view("predictors", _predictors, _predictors_depend_on),
    markup_view("options", _options),
]
