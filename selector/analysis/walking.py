"""The Stepwise screen's walk: at once where that is sure to be quick, and otherwise as a job."""

from selector.analysis.analysis import Analysis
from selector.analysis.job import Job, JobProgress
from selector.errors import InputError
from selector.models.criteria import CRITERIA
from selector.search.stepwise import StepwisePath, paths_so_far
from selector.terms.reduction import one_blas_thread

# Within these, a walk takes at most about half a second.
QUICK_TERMS, QUICK_COLUMNS = 200, 300
QUICK_WORK = 2e7  # Rows times columns cubed, where every move reads the rows.


def walk_job(analysis: Analysis) -> Job[StepwisePath]:
    walk, options = analysis.walk, analysis.spec.stepwise
    if _is_quick(analysis):
        return Job("stepwise", repr((analysis.problem_key, options)), analysis.path)

    @one_blas_thread()
    def work(progress: JobProgress) -> StepwisePath:
        for path in progress.track(paths_so_far(*walk)):
            walked = path
        return walked

    return analysis.job("stepwise", (options,), work)


def path_on_show(analysis: Analysis) -> StepwisePath:
    """Raises InputError until there is one."""
    if (job := walk_job(analysis)).result is None:
        raise InputError(job.error or "Working it out…")
    return job.result


def known_path(analysis: Analysis) -> StepwisePath | None:
    """The whole walk, if it can be had without waiting."""
    if _is_quick(analysis):
        return analysis.path
    job = analysis.finished_job("stepwise", (analysis.spec.stepwise,))
    return job.result if job else None


def step_on_show(analysis: Analysis) -> int:
    """That of the selected model if it is on the path, or else the last one looked at."""
    models, looked_at = [stage.terms for stage in path_on_show(analysis).stages], analysis.spec.view.step
    step = len(models) - 1 if looked_at is None else min(looked_at, len(models) - 1)
    selected = analysis.selected
    return models.index(selected) if selected != models[step] and selected in models else step


def _is_quick(analysis: Analysis) -> bool:
    problem, rule = analysis.problem, CRITERIA.get(analysis.spec.stepwise.by)
    if problem.law.is_least_squares and not (rule and rule.source == "press"):
        return len(problem.terms) <= QUICK_TERMS and problem.width <= QUICK_COLUMNS
    return problem.n * max(problem.width, 8) ** 3 <= QUICK_WORK
