"""What every kind of validation takes from the spec: the procedure to repeat, and the folds."""

from selector.analysis.analysis import Analysis
from selector.analysis.walking import known_path
from selector.errors import InputError, counted, listing
from selector.validation.cross import usual_repeats
from selector.validation.folds import LEAVE_ONE_OUT, Folds, make_folds
from selector.validation.procedure import Procedure
from selector.validation.serial import serial_note

COLUMN_ROLES = {"grouped": "marks the groups", "ordered": "gives the time order", "given": "gives each row's fold"}


def procedure_of(analysis: Analysis, method: str | None = None) -> Procedure:
    """As Explore searches, or as the Stepwise screen walks. Its `repr` shows all of it, so it can be part of a key."""
    spec, problem = analysis.spec, analysis.problem
    seconds, walk = spec.validation.seconds, spec.stepwise
    if (method or spec.validation.method) == "stepwise":
        start = problem.terms if _starts_from_all(analysis) else None
        return Procedure("stepwise", None if walk.by == "p" else walk.by, walk.direction, walk.enter, walk.stay, start)
    return Procedure(
        criterion=spec.criterion if spec.criterion == analysis.criterion.name else None,
        haystack=tuple(analysis.haystack),
        max_size=analysis.max_size,
        n_best=analysis.n_best if analysis.criterion.name in ("press", "pred_r2", "sawa_bic") else None,
        time_limit=seconds,
        trusted_sizes=spec.search.max_size is None,
    )


def scheme_of(analysis: Analysis) -> str:
    return "ordered" if analysis.found_order else analysis.spec.validation.scheme


def cross_repeats(analysis: Analysis, method: str | None = None) -> int:
    """The contest and the lasso cost far more, and so are repeated only as the user asks."""
    options = analysis.spec.validation
    if not options.auto_repeats:
        return options.repeats
    return usual_repeats(analysis.problem, procedure_of(analysis, method), options.folds)


def folds_key(analysis: Analysis, repeats: int | None = None) -> tuple:
    options = analysis.spec.validation
    column = analysis.found_order or options.column
    return scheme_of(analysis), options.folds, repeats or options.repeats, column, options.seed


def folds_of(analysis: Analysis, repeats: int | None = None) -> Folds:
    problem, (scheme, folds, repeats, column, seed) = analysis.problem, folds_key(analysis, repeats)
    if scheme in COLUMN_ROLES and column is None:
        raise InputError(f"Choose the column that {COLUMN_ROLES[scheme]}.")
    match scheme:
        case "loo":
            return make_folds(problem, LEAVE_ONE_OUT)
        case "given":
            return make_folds(problem, problem.data.get(column, column))
        case "ordered":
            return make_folds(problem, folds, order=column)
    return make_folds(problem, folds, repeats, analysis.groups, seed=seed)


def order_notes(analysis: Analysis) -> list[str]:
    return [serial_note(order)] if (order := analysis.found_order) else []


def manual_choices(analysis: Analysis, method: str | None = None) -> list[str]:
    """What the user decided with all the rows in view, which no repeat of the search can decide again."""
    spec, problem = analysis.spec, analysis.problem
    walks = (method or spec.validation.method) == "stepwise"
    added = [term for term in spec.added_terms if term in problem.terms]
    left_out = set(analysis.defaults[0]).difference(spec.roles, spec.validation.markers)
    choices = {
        "the model you picked": spec.selected is not None
        and analysis.selected not in (analysis.ranking.winner, *(_end_of_path(analysis) if walks else ())),
        f"{counted(len(spec.data.excluded_rows), 'row')} excluded": spec.data.excluded_rows,
        "your filters": spec.data.filters,
        "the response's transform": spec.transform != "none",
        f"{counted(len(added), 'term')} added": added,
        f"{counted(len(left_out), 'predictor')} left out": left_out,
        "which terms to force": problem.forced,
        "which terms are in the haystack": analysis.haystack and not walks,
        "the model that stepwise starts from": walks and spec.stepwise.start and not _starts_from_all(analysis),
    }
    return [choice for choice, made in choices.items() if made]


def what_is_judged(analysis: Analysis, method: str | None = None) -> str:
    procedure, manual = procedure_of(analysis, method).describe(analysis.problem), manual_choices(analysis, method)
    return f"This judges the procedure, {procedure}, and not any one model." + (
        f" It cannot repeat your own choices: {listing(manual, 9)}." if manual else ""
    )


def _starts_from_all(analysis: Analysis) -> bool:
    return set(analysis.problem.terms) <= set(analysis.spec.stepwise.start or ())


def _end_of_path(analysis: Analysis) -> list[tuple[str, ...]]:
    try:
        return [path.selected] if (path := known_path(analysis)) else []
    except InputError:
        return []
