"""Edits of the noise columns."""

from collections.abc import Iterable

from selector.analysis.analysis import Analysis
from selector.analysis.edits.variables import term_of
from selector.analysis.spec import Spec
from selector.errors import InputError
from selector.tables.noise import SEEDS

__all__ = ["redraw_noise", "set_noise"]


def set_noise(analysis: Analysis, field: str, value: str | int) -> Spec:
    """Sets their `count` or `seed`. New columns start as candidates, and removed ones leave no trace."""
    spec = analysis.spec
    spec = spec.but(data=spec.data.but(noise=spec.data.noise.but(**{field: value or 0})))
    before, after = analysis.noise_columns, analysis.of(spec).noise_columns
    spec = _without(analysis, spec, set(before[len(after) :]))
    roles = spec.roles | dict.fromkeys(after[len(before) :], "candidate")
    spec = spec.but(roles=roles, selected=None).looking(step=None)
    return spec.but(selected=analysis.of(spec).path.selected) if spec.view.screen == "stepwise" else spec


def redraw_noise(analysis: Analysis) -> Spec:
    if not (noise := analysis.spec.data.noise).count:
        raise InputError("There are no noise columns to draw again. Add some in the sidebar, under Noise columns.")
    return set_noise(analysis, "seed", (noise.seed + 1) % SEEDS)


def _without(analysis: Analysis, spec: Spec, gone: set[str]) -> Spec:
    choices, validation = spec.data, spec.validation
    uses = {
        spec.response: "is the response",
        choices.weights: "gives the weights",
        validation.column: "divides the rows in Validate",
        validation.split_column: "divides the rows in Validate",
    }
    for column, use in uses.items():
        if column in gone:
            raise InputError(f"`{column}` {use}, so it cannot be removed. Choose another column for that first.")
    lost = gone | {name for name in spec.added_terms if gone.intersection(term_of(analysis, name).columns)}

    def rest(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in names if name not in lost)

    def others(mapping: dict) -> dict:
        return {name: mapping[name] for name in rest(mapping)}

    return spec.but(
        roles=others(spec.roles),
        signs=others(spec.signs),
        added_terms=rest(spec.added_terms),
        declined=rest(spec.declined),
        pinned=list(dict.fromkeys(map(rest, spec.pinned))),
        data=choices.but(**{name: others(getattr(choices, name)) for name in ("types", "filters", "reference")}),
    )
