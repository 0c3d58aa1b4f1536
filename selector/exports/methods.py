"""The methods paragraph: what was done, in sentences fit for a paper. Backticks mark the user's names."""

from collections.abc import Iterator
from importlib.metadata import version

from selector.analysis.preparation import filtered
from selector.analysis.spec import Filter
from selector.errors import counted, listing, quoted
from selector.exports.findings import Findings, Searched
from selector.figures.numbers import fixed, score
from selector.models.criteria import NEAR_BEST, Criterion
from selector.models.newey_west import periods_and_lags
from selector.models.sandwich import Dependence
from selector.search.stepwise import StepwisePath
from selector.terms.columns import MISSING_LEVEL, day_name, level_name
from selector.terms.problem import Problem
from selector.validation.wording import wording_of

MOST_NAMED = 25
CONVENTIONS = {"r": "R", "statsmodels": "statsmodels", "sas": "SAS PROC REG"}


def methods_paragraph(findings: Findings) -> str:
    parts = (_data, _candidates, _selection, _result, _validation)
    closing = f"The analysis used Selector {version('regression-selector')}."
    return " ".join([*(sentence for part in parts for sentence in part(findings)), closing])


def loss_in_words(findings: Findings, kind: str, column: str) -> str:
    """Why rows were left out, for each kind of `rows_lost`."""
    if kind == "filter":
        return f"outside the filter on `{column}` ({_kept(findings, column, findings.choices.filters[column])})"
    if kind == "excluded":
        rows = filtered(findings.data, findings.choices.filters).index.intersection(findings.choices.excluded_rows)
        names = "" if findings.label is None else f": {quoted(findings.row_labels(rows), 8)}"
        return f"excluded by hand (row{'s' * (len(rows) > 1)} {listing(rows, 8)}{names})"
    is_weight = column == (findings.problem.weights_column or "weights") and findings.problem.weights is not None
    if is_weight or column == findings.problem.exposure:
        return f"with no positive {'weight' if is_weight else 'exposure'}"
    return f"lacking `{column}`"


def _kept(findings: Findings, column: str, rule: Filter) -> str:
    if rule.levels is not None:
        lost = [MISSING_LEVEL] * (column in findings.problem.rows.lost_to)  # They pass the filter, but are not kept.
        return f"kept: {listing((level for level in rule.levels if level not in lost), 8)}"
    spell = day_name if findings.data[column].dtype.kind == "M" else level_name
    ends = (
        f"{word} {spell(end)}" for word, end in (("at least", rule.least), ("at most", rule.most)) if end is not None
    )
    return f"kept: {' and '.join(ends) or 'any value'}"


def _outcome(problem: Problem) -> str:
    if problem.event is not None:
        events = counted(int(problem.y.sum()), "event")
        return f"the probability that `{problem.response}` is `{problem.event}` ({events}) by logistic regression"
    if problem.family == "poisson":
        offset = f" and the logarithm of `{problem.exposure}` as an offset" if problem.exposure else ""
        return f"`{problem.response}` by Poisson regression with a log link{offset}"
    return f"`{problem.response}` by least-squares linear regression"


def _data(findings: Findings) -> Iterator[str]:
    problem, total = findings.problem, len(findings.data)
    rows = f"all {total:,}" if problem.n == total else f"{problem.n:,} of the {total:,}"
    yield f"We modelled {_outcome(problem)}, using {rows} observations."
    yield from findings.simulated
    if problem.weights is not None:
        by = f" by `{problem.weights_column}`" if problem.weights_column else ""
        yield f"Observations were weighted{by}, the weights being inversely proportional to their variances."
    if problem.is_overdispersed:
        scaled = "were scaled by it" if problem.dispersion > 1 else "were not scaled, and are too small"
        scaled = "were estimated from the residuals, as below" if findings.model.dependence else scaled
        yield (
            f"The model with every candidate had a Pearson dispersion of {problem.pearson_dispersion:,.2f}; "
            f"variances {scaled}."
        )
    if codes := findings.choices.missing_codes:
        yield f"We treated {quoted(codes, 10)} as missing."
    if losses := [loss for loss in findings.losses if loss[2]]:
        causes = [f"{count:,} {loss_in_words(findings, kind, column)}" for kind, column, count in losses]
        causes = causes if len(causes) <= 8 else [*causes[:7], f"others for {len(causes) - 7} further reasons"]
        overlap = "; some had several of these reasons" * (sum(loss[2] for loss in losses) > total - problem.n)
        yield f"We left out {listing(causes, 8)}{overlap}. Every model was fitted to the same observations."


def _candidates(findings: Findings) -> Iterator[str]:
    problem = findings.problem
    count = len(problem.terms)
    yield f"We considered {counted(count, 'candidate term')}: {quoted(problem.terms, MOST_NAMED)}."
    if problem.forced:
        yield f"Every model included {quoted(problem.forced, MOST_NAMED)}."
    if problem.coding.levels:
        yield "Categorical predictors entered or left a model whole."
    if gappy := [name for name, levels in problem.coding.levels.items() if MISSING_LEVEL in levels]:
        yield f"In {quoted(gappy, 10)}, a missing value counted as a category of its own."
    if any(problem.needs.values()):
        yield "An interaction or power could enter only with the lower-order candidates that it contains."


def _criterion(findings: Findings, criterion: Criterion) -> str:
    differs = criterion.name in ("aic", "bic") and findings.problem.law.is_least_squares
    return criterion.label + f" (as computed by {CONVENTIONS[findings.problem.convention]})" * differs


def _selection(findings: Findings) -> Iterator[str]:
    if findings.method == "stepwise":
        yield _walk(findings, findings.path())
    if searched := findings.searched:
        yield from _search(findings, searched)
    if findings.method is None:
        yield "The reported model was chosen by hand" + (
            ", and is not the best by that criterion." if searched else "."
        )


def _walk(findings: Findings, path: StepwisePath) -> str:
    name = {"both": "stepwise selection", "forward": "forward selection", "backward": "backward elimination"}
    levels = {f"p ≤ {path.enter:g} to enter": "backward", f"p ≤ {path.stay:g} to stay": "forward"}
    by_p = " and ".join(level for level, unused in levels.items() if path.direction != unused)
    test = "partial F" if findings.problem.law.is_least_squares else "likelihood-ratio"
    rule = f"by {_criterion(findings, path.criterion)}" if path.criterion else f"with {test} tests ({by_p})"
    start, problem = path.stages[0].terms, findings.problem
    origin = "every candidate" if set(start) == set(problem.terms) else quoted(start, 10) or "the intercept alone"
    return f"The model was chosen by {name[path.direction]} {rule}, starting from {origin}."


def _search(findings: Findings, searched: Searched) -> Iterator[str]:
    ranking, result = searched.ranking, searched.result
    criterion = ranking.criterion
    scope = (
        f" with at most {counted(searched.max_size, 'coefficient')} besides the intercept" if searched.max_size else ""
    )
    opening = "For comparison, we" if findings.method == "stepwise" else "We"
    ranked = f"ranked the models by {_criterion(findings, criterion)}"
    if searched.haystack:
        yield (
            f"{opening} searched the subsets{scope} in two tiers, first without {quoted(searched.haystack, 10)} and "
            f"then adding from those terms to the first tier's best model, and {ranked}."
        )
    else:
        yield f"{opening} searched the subsets of the candidates{scope}, and {ranked}."
    winner = "best model" if findings.method == "best_subsets" else f"best model ({_terms(ranking.winner)})"
    if not searched.winner_is_proven:
        reason = "did not finish" if not result.complete else "lists only the best fits of each size"
        yield f"The search {reason}, so its {winner} is the best that was found, and a better one may exist."
    else:
        within = " within the tiers" * bool(searched.haystack)
        yield f"The search was exact: its {winner} is proven to be the optimum{within}."
    if findings.method == "best_subsets":
        count, listed = len(ranking.rivals), "" if ranking.all_near_listed else " listed"
        margin = f"{NEAR_BEST:g} behind it on {ranking.yardstick.label}"
        near = f"Of the other{listed} models, {count:,} {'was' if count == 1 else 'were'} no more than {margin}."
        yield near if count else f"Every other{listed} model was more than {margin}."


def _terms(terms: tuple[str, ...]) -> str:
    return quoted(terms, MOST_NAMED) or "the intercept alone"


def _result(findings: Findings) -> Iterator[str]:
    model, searched = findings.model, findings.searched
    names = dict.fromkeys(["r2", "adj_r2", *([searched.ranking.criterion.name] if searched else [])])
    criteria = (findings.criteria[name] for name in names if name in findings.criteria)
    scores = ", ".join(f"{one.label} = {score(one, model.criteria[one.name])}" for one in criteria)
    yield f"The reported model contains {_terms(findings.terms)} ({scores})."
    if model.separated:
        yield f"Because of separation by {quoted(model.separated)}, some of its coefficients have no finite estimate."
    if findings.problem.leak:
        yield f"The response is fitted perfectly by {quoted(findings.problem.leak)}, which suggests a leak."
    if model.dependence:
        yield from _errors(model.dependence)
    yield "Its p-values and confidence intervals take no account of selection, and are therefore too optimistic."


def _errors(dependence: Dependence) -> Iterator[str]:
    if dependence.fault:
        yield f"We give no standard errors. {dependence.fault}"
        return
    if dependence.in_time:
        periods, lags = periods_and_lags(dependence)
        pooled = f", pooled into {periods} periods" * (periods < dependence.count)
        yield (
            f"Its standard errors are {dependence.label}{pooled} (Bartlett kernel, {counted(lags, 'lag')}), scaled to "
            "be unbiased under first-order autoregressive errors, with approximate degrees of freedom."
        )
    else:
        yield (
            f"Its standard errors are {dependence.label} ({counted(dependence.count, 'group')}), with the CR2 "
            "correction and Satterthwaite's degrees of freedom."
        )
    yield "Tests of terms are Wald tests on the same basis. The selection itself took observations as independent."


def _validation(findings: Findings) -> Iterator[str]:
    if (check := findings.cross) is None:
        yield "The selection was not cross-validated."
        return
    figure, error = check.table.loc["honest", ["r2", "std_error"]]
    label = wording_of(findings.problem).r2
    is_random = (
        findings.seed is not None and check.scheme.split(",")[0].endswith(" folds") and "given" not in check.scheme
    )
    seed = f"; seed {findings.seed}" * is_random
    yield (
        f"We cross-validated {check.procedure.describe(findings.problem)} ({check.scheme}{seed}), repeating the whole "
        f"selection within each training set. This gave {label} = {fixed(figure, 3)} (standard error "
        f"{fixed(error, 3)}) on held-out observations, against {fixed(check.apparent_r2, 3)} on those that were fitted."
    )
    if not check.complete:
        yield f"It was stopped after {counted(len(check.folds), 'fold')}."
    if check.cut_short:
        yield f"In {check.cut_short:,} of these searches the time ran out, and the best model found was used."
    if findings.problem.ordered(check.terms) != findings.terms:
        yield "On all observations that procedure chooses another model than the one reported."
    if manual := findings.manual():
        # The dashboard words these for its user.
        choices = (one.replace("model you picked", "final choice of model").replace("your ", "the ") for one in manual)
        yield f"The estimate does not account for choices made by hand: {listing(choices, 12)}."
