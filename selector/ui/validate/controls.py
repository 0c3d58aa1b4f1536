"""Controls and small print that several parts share."""

from selector.analysis.analysis import Analysis
from selector.analysis.spec_validation import ValidationOptions
from selector.analysis.validating import COLUMN_ROLES, folds_key
from selector.ui.components import Tree, entry, field, select

QUICK_COLUMNS = 30
METHODS = {"best_subsets": "Best subsets", "stepwise": "Stepwise"}
SCHEMES = {
    "random": "At random",
    "loo": "Leave one out",
    "grouped": "By group",
    "ordered": "In time order",
    "given": "From a column",
}


def number_field(analysis: Analysis, label: str, name: str, hint: str | None = None) -> Tree:
    value = getattr(analysis.spec.validation, name)
    shown = f"{value:g}" if isinstance(value, float) else value
    return field(label, entry(shown, ["set_validation", name], name=name), title=hint)


def choice_field(analysis: Analysis, label: str, name: str, choices: dict, hint: str | None = None) -> Tree:
    value = getattr(analysis.spec.validation, name)
    return field(label, select(choices, value, ["set_validation", name], name=name), title=hint)


def method_field(analysis: Analysis) -> Tree:
    hint = "The search to repeat: as on Explore, or as on the Stepwise screen"
    return choice_field(analysis, "Search", "method", METHODS, hint)


def seed_field(analysis: Analysis) -> Tree:
    return number_field(analysis, "Seed", "seed", "Another seed draws other rows")


def seconds_field(analysis: Analysis) -> Tree:
    """Only where a search might need that long."""
    slow = analysis.problem.width > QUICK_COLUMNS or analysis.spec.validation.seconds != ValidationOptions().seconds
    return slow and number_field(
        analysis, "Seconds per search", "seconds", "The most that each repeat of the search may take"
    )


def column_choices(analysis: Analysis, none: str, chosen: str | None) -> dict[str | None, str]:
    names = [name for name in analysis.typed.columns if name != analysis.spec.response]
    return {None: none} | {name: name for name in [*names, chosen] if name is not None}


def fold_fields(analysis: Analysis, repeats: int | None = None) -> list[Tree]:
    """They show what is done, which is not the spec's where that leaves the choice to the product."""
    scheme, _, repeats, column, _ = folds_key(analysis, repeats)
    none, column = ("Row order", None) if column is True else ("Choose…", column)
    columns = column_choices(analysis, none, column)
    return [
        field("Hold out", select(SCHEMES, scheme, ["set_validation", "scheme"], name="scheme")),
        scheme in COLUMN_ROLES
        and field(
            "Column",
            select(columns, column, ["set_validation", "column"], name="column"),
            title=f"It {COLUMN_ROLES[scheme]}",
        ),
        scheme not in ("loo", "given") and number_field(analysis, "Folds", "folds"),
        scheme in ("random", "grouped")
        and field(
            "Repeats",
            entry(repeats, ["set_validation", "repeats"], name="repeats"),
            title="How often the rows are dealt into folds. Clear it for the usual number",
        ),
        scheme in ("random", "grouped") and seed_field(analysis),
    ]


def count_field(analysis: Analysis, label: str, name: str, hint: str | None = None) -> Tree:
    return field(label, entry(getattr(analysis.spec.beyond, name), ["set_beyond", name], name=name), title=hint)


def repeat_fields(analysis: Analysis, *own: Tree) -> list[Tree]:
    groups, hint = (
        analysis.groups and analysis.spec.validation.column,
        "A column that marks rows which belong together",
    )
    chooser = select(column_choices(analysis, "None", groups), groups, ["set_groups"], name="groups")
    groups_field = field("Groups", chooser, title=hint)
    return [method_field(analysis), *own, groups_field, seed_field(analysis), seconds_field(analysis)]


def subsample_fields(analysis: Analysis) -> list[Tree]:
    share = count_field(
        analysis, "% of rows", "percent", "The share of the rows, groups or blocks of time in each subsample"
    )
    return repeat_fields(analysis, count_field(analysis, "Subsamples", "subsamples"), share)
