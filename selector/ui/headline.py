"""The sentence on top: which model wins, which come close, and how sure the search is."""

from dash import html

from selector.analysis.analysis import Analysis
from selector.analysis.goals import GOALS
from selector.errors import counted, listing, quoted
from selector.models.criteria import NEAR_BEST, QUASI
from selector.models.differences import differences
from selector.models.printing import brief_formula, formula, shortened
from selector.ui.components import Markup, Tree, button, el, group, link, markup_view, prose, select
from selector.ui.headings import about
from selector.ui.honest import honest_r2

LONGEST_SPELLED, MOST_TWINS = 110, 100
NUMBER_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")

LAYOUT = [html.Div([Markup(id="finding"), Markup(id="proof"), Markup(id="notes")], id="headline")]


def model_link(analysis: Analysis, terms: tuple[str, ...], words: str | None = None) -> Tree:
    """Not a button, so that a long model wraps as the words around it do."""
    actions = [["select", *analysis.model_ids([terms])]]
    words = words or brief_formula(terms, LONGEST_SPELLED)
    return el("a.model", words, actions=actions, title=formula(terms), role="button", tabIndex=0)


def _finding(analysis: Analysis) -> Tree:
    ranking, problem, criterion = analysis.ranking, analysis.problem, analysis.criterion
    choices = {name: other.label for name, other in ranking.criteria.items() if other.exists(problem)}
    menu = select(
        choices, criterion.name, ["set_criterion"], id="criterion", aria_label="Criterion", **about(criterion)
    )
    opening = "Best by " if _winner_is_proven(analysis) or criterion.source == "press" else "Best so far by "
    scopes = {
        " among those listed": criterion.source == "press" and analysis.n_best,
        f" up to size {analysis.max_size}": analysis.max_size and analysis.max_size < problem.largest_size,
        " within the tiers": analysis.haystack,
    }
    scope = "".join(words for words, applies in scopes.items() if applies)
    winner = model_link(analysis, ranking.winner)
    return el("p", opening, menu, f"{scope} is ", winner, ". ", _rivals(analysis), " ", honest_r2(analysis))


def _rivals(analysis: Analysis) -> Tree:
    ranking = analysis.ranking
    count, within = len(ranking.rivals), f"within {NEAR_BEST:g}"
    if ranking.yardstick is not ranking.criterion:
        within = f"at most {NEAR_BEST:g} behind it on {ranking.yardstick.label}"
    if not count:
        return f"No other {'' if ranking.all_near_listed else 'listed '}model is {within}."
    number = NUMBER_WORDS[count] if count < len(NUMBER_WORDS) else f"{count:,}"
    others = f"{number if ranking.all_near_listed else f'at least {number}'} other{' is' if count == 1 else 's are'}"
    opening = f"{others.capitalize()} {within}"
    if ranking.simplest == ranking.winner:
        return f"{opening}, and {'it is no' if count == 1 else 'none is'} simpler."
    changes = differences(ranking.winner, ranking.simplest)
    added, dropped = ([shortened(term, 24) for term in terms] for terms in changes)
    words = None
    if len(ranking.simplest) > 5 and dropped and len(dropped) + len(added) < len(ranking.simplest):
        words = f"the winner without {listing(dropped, 4)}" + (f", with {listing(added, 4)}" if added else "")
    return group(f"{opening}; the simplest is ", model_link(analysis, ranking.simplest, words), ".")


def _winner_is_proven(analysis: Analysis) -> bool:
    return analysis.search.result.winner_proven


def _proof(analysis: Analysis) -> Tree:
    search, table = analysis.search, analysis.ranking.table
    if search.result.complete:
        scope = " that the tiers allow" if analysis.haystack else ""
        scope += f" up to size {analysis.max_size}" if analysis.max_size else " of any size"
        return el("span.proven", "✓ proven", title=f"No model{scope} fits better than those listed.")
    sizes = table.loc[table["leader"], "proven"]
    state = (
        f"{'Winner and ' if _winner_is_proven(analysis) else ''}{sizes.sum()} of {counted(len(sizes), 'size')} proven"
    )
    words = el("span", state, title="The other sizes show the best found. The table marks which is which.")
    if search.running:
        bar = el("progress", value=round(search.progress, 3), aria_label="Search")
        return el("div.searching", words, el("div.line", bar, button("Stop", ["stop_search"], id="stop")))
    return el(
        "div.searching", words, link("Stopped. Search again", ["search_again"], title="Options has the time limit")
    )


def _twins(analysis: Analysis) -> list[str]:
    """Terms that span just what an earlier one does. They halve its importance, and its share of anything."""
    problem = analysis.problem
    pairs = (group for group in problem.dependent_groups if len(group) == 2)
    later = (b for a, b in pairs if len(problem.columns_of([a])) == len(problem.columns_of([b])) == 1)
    return [term for term in dict.fromkeys(later) if term not in problem.forced][:MOST_TWINS]


def _notes(analysis: Analysis) -> Tree:
    spec, ranking, problem = analysis.spec, analysis.ranking, analysis.problem
    contrary, notes = ranking.table["wrong_signs"].iloc[0], []
    if problem.leak:
        notes.append(el("strong", prose(problem.notes[0])))
    elif problem.family != "gaussian" and (winner := analysis.fit(ranking.winner)).separated:
        notes.append(el("strong", prose(f"⚠ The winner is separated by {quoted(winner.separated)}.")))
    if contrary:
        notes.append(el("strong", prose(f"⚠ The winner contradicts the expected sign of {quoted(contrary)}.")))
        if len(agreeing := ranking.table["terms"][~ranking.table["wrong_signs"].map(bool)]):
            notes.append(model_link(analysis, agreeing.iloc[0], "See the best model that does not."))
    if problem.trusted_size and not spec.search.max_size:
        notes.append("With so many candidates, larger models would win by fitting noise; Options can raise the size.")
    if spec.goal:
        notes.append(GOALS[spec.goal].why.format(analysis.criterion.label))
    if analysis.haystack:
        notes.append(
            f"The haystack ({counted(len(analysis.haystack), 'term')}) is searched given the best promising terms."
        )
    if spec.data.filters:
        lost = counted(len(analysis.typed) - len(analysis.rows), "row")
        notes.append(prose(f"Filtering on {quoted(spec.data.filters)} leaves out {lost}."))
    if excluded := len(analysis.rows) - problem.rows.total:
        notes.append(group(f"You excluded {counted(excluded, 'row')} (", link("restore", ["restore_rows", None]), ")."))
    if spec.data.weights:
        notes.append(prose(f"Rows are weighted by `{spec.data.weights}`."))
    if problem.dispersion > 1 and (scaled := QUASI.get(analysis.criterion.name)):
        words = f"⚠ {analysis.criterion.label} ignores overdispersion, and so keeps too many terms."
        notes += [el("strong", words), link(f"Use {ranking.criteria[scaled].label}.", ["set_criterion", scaled])]
    if twins := _twins(analysis):
        repeat, them = ("repeats another term", "it") if len(twins) == 1 else ("repeat other terms", "them")
        drop = link(f"Leave {them} out.", *(["include", twin, False] for twin in twins), id="drop-twins")
        notes += [prose(f"{quoted(twins)} only {repeat}, so the same model is listed more than once."), drop]
    notes += map(prose, problem.notes[bool(problem.leak) :])
    return el("p", *(part for note in notes for part in (note, " ")), tabIndex=0 if notes else None)


VIEWS = [markup_view("finding", _finding), markup_view("proof", _proof), markup_view("notes", _notes)]
