"""The lab's five views. Each has a finding, a plot, and beside it a table or the studies themselves."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from selector.analysis.spec_lab import LabOptions
from selector.figures import lab as figures
from selector.figures.numbers import BLANK, fixed
from selector.figures.theme import Figure
from selector.models.criteria import CRITERIA
from selector.models.printing import formula
from selector.simulation.noise import SIGNIFICANT, simulate_noise
from selector.simulation.recovery import OUTCOME_DEFINITIONS, OUTCOMES, Recovery, simulate_recovery
from selector.simulation.studies import CHOSEN, COVERAGE, MEAN, NEW_R2, NOISE, Simulation, simulate
from selector.ui.components import Tree, el, group, name_cell, number_cell, row, table
from selector.ui.headings import defined

MOST_MODELS = 30
RULES = {criterion.label: defined(criterion) for criterion in CRITERIA.values()}


@dataclass(frozen=True)
class Part:
    title: str
    simulate: Callable[..., Any]
    finding: Callable[[Any], str]
    small_print: str
    heading: tuple[Tree, str]  # Over the plot: what it shows, and how to read it.
    plot: Callable[[LabOptions, Any], Figure]
    side_heading: tuple[str, str]
    table: Callable[[LabOptions, Any], Tree] | None = None  # Without one, the studies stand there as squares.


def _share(value: float) -> Tree:
    return number_cell(value, lambda share: f"{share:.1%}" if math.isfinite(share) else BLANK)


def _models(_: LabOptions, result: Simulation) -> Tree:
    models = result.studies["terms"]
    first = {terms: number for number, terms in models.drop_duplicates().items()}
    shares, truth = models.value_counts(normalize=True), result.scenario.true_terms

    def line(terms: tuple[str, ...], share: float) -> Tree:
        name = name_cell(formula(terms), terms == truth and el("span.badge", "true"))
        return row([name, _share(share)], ["open_study", first[terms]])

    rows = (line(*pair) for pair in shares.head(MOST_MODELS).items())
    return table([f"{len(shares):,} in all", "Studies"], rows, "lab-models")


def _estimates(_: LabOptions, result: Simulation) -> Tree:
    def line(term: Any) -> Tree:
        means = (number_cell(mean, lambda value: fixed(value, 2)) for mean in (term.estimate, term.full_estimate))
        return row([name_cell(term.Index), f"{term.true:g}".replace("-", "−"), _share(term.chosen), *means])

    headings = ["", "True", defined(CHOSEN), defined(MEAN, "Mean when chosen"), defined(MEAN, "Mean in full model")]
    about = NOISE in result.groups and el("p.small", "For noise terms, the mean is of the size, whatever the sign.")
    return group(table(headings, map(line, result.terms.itertuples())), about)


def _group_on_show(lab: LabOptions, result: Simulation) -> str:
    """The one asked for, or else noise, or else the weakest effect."""
    asked = (name for name, columns in result.groups.items() if columns[0] + 1 == lab.term)
    return next(asked, result.terms["true"].abs().idxmin())


def _coverage(lab: LabOptions, result: Simulation) -> Tree:
    shown = _group_on_show(lab, result)
    rows = (
        row(
            [name_cell(term.Index), *map(_share, (term.chosen, term.coverage, term.full_coverage))],
            ["set_lab", "term", int(result.groups[term.Index][0]) + 1],
            kind="open" if term.Index == shown else "",
        )
        for term in result.terms.itertuples()
    )
    holds = (defined(COVERAGE, words) for words in ("Holds when chosen", "Holds in full model"))
    return table(["", defined(CHOSEN), *holds], rows)


def _outcomes(_: LabOptions, result: Recovery) -> Tree:
    shares = [result.shares(outcome).loc[result.scenario.rows] for outcome in OUTCOMES]
    rows = (
        row([el("td.name", RULES.get(rule, rule)), *(_share(share[rule]) for share in shares)]) for rule in result.rules
    )
    return table([f"{result.scenario.rows:,} rows", *map(defined, OUTCOME_DEFINITIONS)], rows)


PARTS = {
    "noise": Part(
        "False findings",
        simulate_noise,
        lambda result: result.finding,
        "The test is the chosen model's F test (Mundry and Nunn, 2009).",
        (defined(SIGNIFICANT, "As candidates grow"), "bars reach one standard error each way"),
        lambda _, result: figures.false_findings_plot(result),
        ("The studies", "solid is “significant”; click one"),
    ),
    "r2": Part(
        "R²",
        simulate,
        lambda result: result.r2_finding,
        "",
        (defined(NEW_R2, "Reported against earned"), "below the dotted line it flatters; click a study"),
        lambda _, result: figures.r2_plot(result),
        ("The models chosen", "click to open one"),
        _models,
    ),
    "coefficients": Part(
        "Coefficients",
        simulate,
        lambda result: result.coefficient_finding,
        "",
        ("What the first studies report", "click one to open it"),
        lambda _, result: figures.coefficients_plot(result),
        ("Over all the studies", ""),
        _estimates,
    ),
    "intervals": Part(
        "Intervals",
        simulate,
        lambda result: result.coverage_finding,
        "",
        ("The first 95% intervals", "click a dot to open its study"),
        lambda lab, result: figures.intervals_plot(result, _group_on_show(lab, result)),
        ("Over all the studies", "click a term to draw it"),
        _coverage,
    ),
    "recovery": Part(
        "Finding the true model",
        simulate_recovery,
        lambda result: result.finding,
        "Criteria pick among all subsets.",
        ("As rows grow", "the true terms, and no others"),
        lambda _, result: figures.recovery_plot(result),
        ("How they go wrong", ""),
        _outcomes,
    ),
}
