"""Forward, backward and stepwise selection, keeping the table of possible moves at every step."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from selector.errors import InputError, one_of
from selector.models.criteria import CRITERIA, Criterion, criterion_named, model_table
from selector.models.model import AFTER_SELECTION, checked_terms
from selector.models.moves import Move, Neighbourhood
from selector.models.press import press
from selector.models.printing import formula
from selector.models.report import Printout, Report
from selector.terms.problem import Problem, require_problem
from selector.terms.question import Names
from selector.terms.reduction import one_blas_thread

DIRECTIONS = ("forward", "backward", "both")


@dataclass(frozen=True)
class Preset:
    label: str
    by: str = "p"
    enter: float = 0.15
    stay: float = 0.15
    one_way: tuple[float, float] | None = None  # Levels for forward entry and backward stay, where they differ.

    def levels(self, direction: str) -> tuple[float, float]:
        return self.one_way if self.one_way and direction != "both" else (self.enter, self.stay)


PRESETS = {
    "sas": Preset("SAS", one_way=(0.50, 0.10)),
    "spss": Preset("SPSS", enter=0.05, stay=0.10),
    "olsrr": Preset("olsrr", enter=0.10, stay=0.30, one_way=(0.30, 0.30)),
    "r": Preset("R step", by="aic"),
}


def preset_matching(direction: str, by: str, enter: float, stay: float) -> str | None:
    alike = (name for name, preset in PRESETS.items() if preset.by == by)
    return next((name for name in alike if by != "p" or PRESETS[name].levels(direction) == (enter, stay)), None)


@dataclass(frozen=True)
class Stage:
    """A model on the path, each move open to it, and the one taken."""

    terms: tuple[str, ...]
    rss: float
    p: int
    moves: list[Move]
    statistic: np.ndarray
    log_p: np.ndarray
    taken: int | None


@dataclass(frozen=True, repr=False)
class StepwisePath(Report):
    problem: Problem
    direction: str
    criterion: Criterion | None  # None when p-values decide.
    enter: float
    stay: float
    stages: list[Stage]
    stop_reason: str

    @property
    def selected(self) -> tuple[str, ...]:
        return self.stages[-1].terms

    @cached_property
    def models(self) -> pd.DataFrame:
        """The start, then the model after each step."""
        return self._table(*zip(*((stage.terms, stage.rss, stage.p) for stage in self.stages), strict=True))

    @cached_property
    def steps(self) -> pd.DataFrame:
        """One row per move made, with the criteria of the model that it led to."""
        rows = [self._describe(stage, stage.taken) for stage in self.stages if stage.taken is not None]
        return self._moves_table(rows).set_axis(range(1, len(rows) + 1)).join(self.models).rename_axis("step")

    def moves(self, step: int) -> pd.DataFrame:
        """Every move that was open after `step` steps, and "none", starting with the one `taken`."""
        if not -len(self.stages) <= step < len(self.stages):
            raise InputError(f"This path has steps 0 to {len(self.stages) - 1}, so there is no step {step}.")
        stage = self.stages[step]
        rows = [*(self._describe(stage, place) for place in range(len(stage.moves))), ("none", "", 0, *[np.nan] * 4)]
        rss = [*(move.rss for move in stage.moves), stage.rss]
        table = self._table(
            [*_outcomes(self.problem, stage.terms, stage.moves), stage.terms],
            rss,
            [*_counts(stage.p, stage.moves), stage.p],
        )
        table = self._moves_table(rows).join(table)
        table["taken"] = table.index == (len(stage.moves) if stage.taken is None else stage.taken)
        if self.criterion:
            order = np.argsort(self.criterion.losses(self.problem, table), kind="stable")
        else:
            enters = np.array([move.enters for move in stage.moves], dtype=bool)
            order = np.r_[len(enters), np.lexsort((np.where(enters, stage.log_p, -stage.log_p), ~enters))]
            order = order[np.argsort(~table["taken"].to_numpy()[order], kind="stable")]
        return table.iloc[order].reset_index(drop=True)

    def _describe(self, stage: Stage, place: int) -> tuple:
        move = stage.moves[place]
        share, p_value = move.squares / self.problem.tss, np.exp(stage.log_p[place])
        action = "enter" if move.enters else "remove"
        return action, move.term, move.df, move.tolerance, share, stage.statistic[place], p_value

    def _moves_table(self, rows: list[tuple]) -> pd.DataFrame:
        figures = dict.fromkeys(["tolerance", "partial_r2", self.problem.law.statistic, "p_value"], float)
        types = {"action": "str", "term": "str", "df": int, **figures}
        return pd.DataFrame(rows, columns=list(types)).astype(types)

    def _table(self, models: Sequence[tuple[str, ...]], rss: Sequence[float], p: Sequence[int]) -> pd.DataFrame:
        return model_table(self.problem, models, rss, p, with_press=_reads_rows(self.criterion))

    def printout(self) -> Printout:
        rule = self.criterion.label if self.criterion else f"p-value (enter {self.enter:g}, stay {self.stay:g})"
        title = f"Stepwise ({self.direction}) by {rule} ends at {formula(self.selected)}. {self.stop_reason}"
        shown = ["action", "term", "partial_r2", self.problem.law.statistic, "p_value", "r2"]
        shown.append(self.criterion.name if self.criterion else "aic")
        return Printout([title], self.steps[list(dict.fromkeys(shown))], [*self.problem.notes, AFTER_SELECTION], None)


@one_blas_thread()
def stepwise(
    problem: Problem,
    direction: str = "both",
    by: str | None = None,
    enter: float | None = None,
    stay: float | None = None,
    start: Names | None = None,
    *,
    preset: str | None = None,
) -> StepwisePath:
    """Walk one term at a time, by p-value (`by="p"`, the default, entering and staying at 0.15) or by a criterion.

    A preset ("sas", "spss", "olsrr" or "r") fills in whichever of `by`, `enter` and `stay` are not given.
    The walk starts from `start` with the forced terms; by default from those alone, or from every term going backward.
    """
    return deque(paths_so_far(problem, direction, by, enter, stay, start, preset), maxlen=1).pop()


def paths_so_far(
    problem: Problem,
    direction: str,
    by: str | None,
    enter: float | None,
    stay: float | None,
    start: Names | None,
    preset: str | None = None,
) -> Iterator[StepwisePath]:
    """The walk of `stepwise` as it would stand if it were stopped at each model, and last the whole of it."""
    require_problem(problem)
    direction = one_of("direction", direction, DIRECTIONS)
    defaults = Preset("") if preset is None else PRESETS[one_of("preset", preset, PRESETS)]
    by = one_of("rule", defaults.by if by is None else by, ["p", *CRITERIA])
    criterion = None if by == "p" else criterion_named(problem, by)
    enter, stay = (_level(*pair) for pair in zip((enter, stay), defaults.levels(direction), strict=True))
    if direction == "backward" and start is None and problem.saturated:
        raise InputError(
            f"Backward elimination starts from every term, and {problem.n:,} rows are too few to fit them all. "
            "Go forward, or start from a smaller model."
        )
    first = problem.named(start) if start is not None else problem.terms if direction == "backward" else ()
    terms = _without_idle_terms(problem, checked_terms(problem, problem.with_needs([*problem.forced, *first])))

    stages: list[Stage] = []
    near = None
    while True:
        repeated = any(stage.terms == terms for stage in stages)
        model = Neighbourhood(problem, terms, near)
        near = model.optimum.eta if model.optimum else None
        moves = _open_moves(model, direction)
        statistic, log_p = model.tests(moves)
        idle = [place for place, move in enumerate(moves) if not move.df]
        if repeated or idle:
            taken = None if repeated else idle[-1]
        elif criterion:
            taken = _best_by_criterion(model, moves, criterion)
        else:
            taken = _best_by_p(model, moves, log_p, enter, stay)
        end = Stage(terms, model.rss, model.p, moves, statistic, log_p, None)
        reason = _stop_reason(repeated, moves, criterion, enter, stay) if taken is None else "It was stopped early."
        yield StepwisePath(problem, direction, criterion, enter, stay, [*stages, end], reason)
        if taken is None:
            return
        stages.append(replace(end, taken=taken))
        (terms,) = _outcomes(problem, terms, [moves[taken]])


def _level(given: float | None, default: float) -> float:
    if given is not None and not (isinstance(given, int | float) and 0 < given <= 1):
        raise InputError(f"The p-values to enter and to stay must be above 0 and at most 1, and `{given}` is not.")
    return default if given is None else given


def _without_idle_terms(problem: Problem, terms: tuple[str, ...]) -> tuple[str, ...]:
    """Drops at once the terms that those before them by name already span. There may be a thousand."""
    ordered = sorted(terms, key=lambda term: (term not in problem.forced, len(problem.needs[term]), term))
    columns = problem.columns_of(ordered)
    spanning = set(columns[problem.reduction.basis(columns).kept].tolist())
    useful = (term for term in terms if not spanning.isdisjoint(problem.columns_of([term]).tolist()))
    return problem.with_needs([*problem.forced, *useful])


def _open_moves(model: Neighbourhood, direction: str) -> list[Move]:
    """In order of name, so that ties break by name. A term that adds nothing may leave in any direction."""
    problem, inside = model.problem, set(model.terms)
    held = set(problem.forced).union(*(problem.needs[term] for term in inside))
    moves = [move for move in model.removals(sorted(inside - held)) if direction != "forward" or not move.df]
    if direction != "backward":
        ready = sorted(term for term in problem.terms if term not in inside and problem.needs[term] <= inside)
        moves += [move for move in model.entries(ready) if 0 < move.df <= problem.largest_size + 1 - model.p]
    return moves


def _outcomes(problem: Problem, terms: tuple[str, ...], moves: list[Move]) -> list[tuple[str, ...]]:
    return [problem.ordered({*terms} ^ {move.term}) for move in moves]


def _counts(p: int, moves: list[Move]) -> list[int]:
    return [p + move.df if move.enters else p - move.df for move in moves]


def _reads_rows(criterion: Criterion | None) -> bool:
    return criterion is not None and criterion.source == "press"


def _best_by_criterion(model: Neighbourhood, moves: list[Move], criterion: Criterion) -> int | None:
    problem = model.problem
    squares = (
        press(problem, [*_outcomes(problem, model.terms, moves), model.terms])
        if _reads_rows(criterion)
        else [*(m.rss for m in moves), model.rss]
    )
    *losses, staying = criterion.loss(problem, squares, [*_counts(model.p, moves), model.p])
    if not losses or min(losses) >= staying:
        # AICc has no value for a model this large, so go down until it has.
        removals = [place for place, move in enumerate(moves) if not move.enters]
        return min(removals, key=lambda place: moves[place].rss) if removals and staying == np.inf else None
    return _first_least(np.array(losses))


def _best_by_p(model: Neighbourhood, moves: list[Move], log_p: np.ndarray, enter: float, stay: float) -> int | None:
    enters = np.array([move.enters for move in moves], dtype=bool)
    if (leaving := ~enters & (log_p > np.log(stay))).any():
        return _first_least(np.where(leaving, -log_p, np.inf))
    if model.rss > model.problem.perfect_rss and (entering := enters & (log_p <= np.log(enter))).any():
        return _first_least(np.where(entering, log_p, np.inf))
    return None


def _first_least(values: np.ndarray) -> int:
    """Values that differ only by rounding are a tie."""
    return int(np.argmax(np.isclose(values, values.min(), rtol=1e-11, atol=0)))


def _stop_reason(repeated: bool, moves: list[Move], criterion: Criterion | None, enter: float, stay: float) -> str:
    if repeated:
        return "It stopped on returning to an earlier model."
    if not moves:
        return "No move is left."
    if criterion:
        return f"No move improves {criterion.label}."
    reasons = {True: f"no other term enters at p ≤ {enter:g}", False: f"every term stays at p ≤ {stay:g}"}
    return " and ".join(reasons[enters] for enters in sorted({move.enters for move in moves})).capitalize() + "."
