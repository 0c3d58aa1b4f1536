"""What an analysis's table holds, and where its rows were lost."""

from selector.analysis.analysis import Analysis
from selector.analysis.preparation import passing
from selector.terms.profile import Profile, profile_of


def profiles(analysis: Analysis) -> dict[str, Profile]:
    """Of all the file's rows, so that a filter can be widened again."""
    return analysis.kept(
        ("profiles", analysis.typed_key), lambda: {name: profile_of(column) for name, column in analysis.typed.items()}
    )


def rows_lost(analysis: Analysis) -> list[tuple[str, str, int]]:
    """Each cause, its column and its count. One row can have several causes."""
    choices, typed = analysis.spec.data, analysis.typed
    filters = [("filter", name, int((~passing(typed[name], rule)).sum())) for name, rule in choices.filters.items()]
    excluded = len(analysis.rows) - analysis.problem.rows.total
    gaps = [("missing", name, count) for name, count in analysis.problem.rows.lost_to.items()]
    return [*filters, *[("excluded", "", excluded)] * bool(excluded), *sorted(gaps, key=lambda gap: -gap[2])]
