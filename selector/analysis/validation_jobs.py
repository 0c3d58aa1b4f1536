"""The background jobs of every kind of validation."""

from collections.abc import Callable
from dataclasses import replace

from selector.analysis.analysis import Analysis
from selector.analysis.job import Job
from selector.analysis.validating import cross_repeats, folds_key, folds_of, procedure_of
from selector.models.criteria import QUASI, counterpart, default_criterion
from selector.validation.arrangement import Settled
from selector.validation.averaged_model import AveragedModel
from selector.validation.averaging import WEIGHING_CRITERIA, average_by_resampling, average_models
from selector.validation.contest import Contest, contest
from selector.validation.cross import CrossValidation, cross_validate
from selector.validation.holdout import Holdout, train_validate_test
from selector.validation.lasso import LassoPath, lasso
from selector.validation.luck import LuckTest, luck_test
from selector.validation.procedure import Procedure
from selector.validation.progress import Progress
from selector.validation.shrinkage import Shrinkage, shrinkage
from selector.validation.stability import Stability, stability
from selector.validation.strata import telling_rows

# Within these, cross-validation takes moments, and so starts unasked.
CHEAP_COLUMNS, CHEAP_WIDE_COLUMNS, CHEAP_CELLS, CHEAP_FOLDS = 45, 22, 1_000_000, 50
# A likelihood reads every row for every model, and near separation its bounds are weak.
LIKELY_COLUMNS, LIKELY_WIDE_COLUMNS, LIKELY_CELLS = 30, 20, 200_000
PLAIN = {quasi: plain for plain, quasi in reversed(QUASI.items())}


def cross_job(analysis: Analysis, method: str | None = None, eager: bool = True) -> Job[CrossValidation]:
    problem, procedure, repeats = analysis.problem, procedure_of(analysis, method), cross_repeats(analysis, method)

    def work(progress: Progress) -> CrossValidation:
        return cross_validate(problem, procedure, folds=folds_of(analysis, repeats), progress=progress)

    return analysis.job(*_cross_inputs(analysis, method), work, eager)


def honest_job(analysis: Analysis) -> Job[CrossValidation] | None:
    """Cross-validation of Explore's search: if it is cheap and there is room, on show, or already done."""
    spec = analysis.spec
    on_show = (spec.view.screen, spec.view.validate_view, spec.validation.method) == (
        "validate",
        "cross",
        "best_subsets",
    )
    if on_show or (_is_cheap(analysis) and not analysis.host.is_crowded):
        return cross_job(analysis, "best_subsets", eager=on_show)
    return analysis.finished_job(*_cross_inputs(analysis, "best_subsets"))


def holdout_job(analysis: Analysis) -> Job[Holdout]:
    problem, options, groups = analysis.problem, analysis.spec.validation, analysis.groups
    held = options.validate_percent, options.test_percent
    fractions = tuple(percent / 100 for percent in (100 - sum(held), *held))
    split = Settled(options.split_column) if options.split_column else fractions
    path: str | Procedure | list[tuple[str, ...]] = options.path
    if options.path == "selected":
        path = [analysis.selected]
    elif options.path != "lasso":
        path = procedure_of(analysis, options.path)
    order = not options.split_column and analysis.order
    seed = 0 if options.split_column or order else options.seed
    return analysis.job(
        "holdout",
        (split, path, seed, groups, *filter(None, [order])),  # Stored links hold this key, in `test_shown`.
        lambda progress: train_validate_test(
            problem, split, path, seed=seed, groups=groups, order=order, progress=progress
        ),
    )


def shrinkage_job(analysis: Analysis) -> Job[Shrinkage]:
    problem, options = analysis.problem, analysis.spec.validation
    procedure, groups, order = procedure_of(analysis), analysis.groups, analysis.order

    def work(progress: Progress) -> Shrinkage:
        return shrinkage(
            problem, procedure, None, options.resamples, options.seed, groups=groups, order=order, progress=progress
        )

    return analysis.job("shrinkage", (procedure, options.resamples, options.seed, groups, order), work)


def contest_job(analysis: Analysis) -> Job[Contest]:
    problem, seed = analysis.problem, analysis.spec.validation.seed
    search, walk = procedure_of(analysis, "best_subsets"), procedure_of(analysis, "stepwise")

    def work(progress: Progress) -> Contest:
        folds = folds_of(analysis) if analysis.order else replace(folds_of(analysis), times=None)
        return contest(problem, folds=folds, seed=seed, stepwise=walk, progress=progress, **vars(search))

    return analysis.job("contest", (search, walk, folds_key(analysis), analysis.order), work)


def lasso_job(analysis: Analysis) -> Job[LassoPath]:
    problem, method = analysis.problem, analysis.spec.beyond.path if analysis.problem.law.is_least_squares else "lasso"
    key = method, folds_key(analysis)
    return analysis.job("lasso", key, lambda progress: lasso(problem, method, folds_of(analysis), progress=progress))


def stability_job(analysis: Analysis) -> Job[Stability]:
    return _subsampling_job(analysis, "stability", stability)


def luck_job(analysis: Analysis) -> Job[LuckTest]:
    return _repeating_job(analysis, "luck", luck_test, shuffles=analysis.spec.beyond.shuffles)


def weights_of(analysis: Analysis) -> str:
    """For overdispersed counts, the criterion's quasi-likelihood counterpart."""
    problem, name = analysis.problem, analysis.spec.beyond.weights or analysis.criterion.name
    if name == "resampling":
        return name
    return (
        counterpart(problem, PLAIN.get(name, name)) if name in WEIGHING_CRITERIA else default_criterion(problem)
    ).name


def averaging_job(analysis: Analysis) -> Job[AveragedModel]:
    problem, weights, search = analysis.problem, weights_of(analysis), analysis.spec.search
    if weights == "resampling":
        return _subsampling_job(analysis, "averaging", average_by_resampling)
    limits = analysis.max_size, search.time_limit
    return analysis.job(
        "averaging", (weights, limits), lambda progress: average_models(problem, weights, None, *limits, progress)
    )


def _repeating_job[T](analysis: Analysis, name: str, function: Callable[..., T], **own: object) -> Job[T]:
    """Runs a function that repeats the spec's procedure."""
    problem, procedure = analysis.problem, procedure_of(analysis)
    options = own | {"groups": analysis.groups, "order": analysis.order, "seed": analysis.spec.validation.seed}
    return analysis.job(
        name, (procedure, options), lambda progress: function(problem, procedure, progress=progress, **options)
    )


def _subsampling_job[T](analysis: Analysis, name: str, function: Callable[..., T]) -> Job[T]:
    options = analysis.spec.beyond
    return _repeating_job(analysis, name, function, samples=options.subsamples, fraction=options.percent / 100)


def _cross_inputs(analysis: Analysis, method: str | None) -> tuple[str, tuple]:
    procedure = procedure_of(analysis, method)
    return f"cross {procedure.method}", (procedure, folds_key(analysis, cross_repeats(analysis, method)))


def _is_cheap(analysis: Analysis) -> bool:
    problem, options = analysis.problem, analysis.spec.validation
    folds = problem.n if options.scheme in ("loo", "given") else options.folds * options.repeats
    if problem.law.is_least_squares:
        columns, cells = CHEAP_COLUMNS if problem.p_full <= problem.n / 2 else CHEAP_WIDE_COLUMNS, CHEAP_CELLS
    else:
        columns = LIKELY_COLUMNS if problem.p_full <= telling_rows(problem) / 10 else LIKELY_WIDE_COLUMNS
        cells = LIKELY_CELLS
    return (
        problem.width <= columns
        and problem.n * problem.width <= cells
        and folds <= CHEAP_FOLDS
        and analysis.criterion.source == "rss"
    )
