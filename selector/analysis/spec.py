"""Everything that a user chose, frozen. It names the data but holds none of it.

Links store this, so a field is never renamed or given a new meaning, and its default never changes: a link leaves
defaults out. Add fields freely. For anything else, raise `VERSION` and migrate older links as they are read.
"""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from selector.analysis.frozen import Frozen, Name
from selector.analysis.spec_beyond import BeyondOptions
from selector.analysis.spec_lab import LabOptions, Study
from selector.analysis.spec_learn import Demo, Learning, Noise
from selector.analysis.spec_validation import ValidatePart, ValidationOptions

VERSION = 1

Terms = Annotated[tuple[Name, ...], Field(max_length=5000)]
Level = Annotated[float, Field(gt=0, le=1)]
ReadOption = Literal["sheet", "encoding", "decimal", "dates", "first_row"]
FamilyName = Literal["gaussian", "binomial", "poisson"]
Role = Literal["forced", "candidate", "haystack"]
Screen = Literal["explore", "stepwise", "diagnose", "validate", "compare", "predict", "data", "lab", "learn", "demo"]
Transform = Literal["none", "log", "sqrt", "inverse", "inverse_sqrt", "square"]
Diagnostic = Literal[
    "residuals", "qq", "scale_location", "influence", "observed", "in_order", "box_cox", "binned", "calibration", "roc"
]
CriterionName = Literal[
    "r2", "adj_r2", "mse", "cp", "aic", "aicc", "bic", "sawa_bic", "ebic", "press", "pred_r2", "qaic", "qbic", "qebic"
]

MOST_PINNED = 8
MOST_TYPED_ROWS = 12
MOST_EXCLUDED_ROWS = 2000


class Source(Frozen):
    """A table, and how to read it. `id` is an example's name or an upload's SHA-256. A study is simulated."""

    kind: Literal["example", "upload", "study"]
    id: Annotated[str, Field(pattern=r"^[a-z0-9_]{1,64}$")]
    name: Name = ""
    options: dict[ReadOption, Name] = {}
    study: Study | None = None

    @model_validator(mode="after")
    def _has_study_if_simulated(self) -> Self:
        if (self.kind == "study") != (self.study is not None):
            raise ValueError("a study, and nothing else, says how it is simulated")
        return self

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        """Links hold keys made from this `repr`, so it shows `study` only where there is one."""
        return (field for field in super().__repr_args__() if field != ("study", None))

    def reading(self, option: str, value: str) -> Self:
        """An empty value leaves the option to the reader."""
        return self.but(options={name: given for name, given in (self.options | {option: value}).items() if given})


class Filter(Frozen):
    """Keeps the rows in these categories, or between these numbers."""

    levels: Terms | None = None
    least: FiniteFloat | None = None
    most: FiniteFloat | None = None


class DataChoices(Frozen):
    """Rows are numbered from 1, in the order of the file."""

    missing_codes: Annotated[tuple[Name, ...], Field(max_length=100)] = ()
    types: dict[Name, Literal["number", "category"]] = {}
    filters: dict[Name, Filter] = {}
    excluded_rows: Annotated[tuple[int, ...], Field(max_length=MOST_EXCLUDED_ROWS)] = ()
    reference: dict[Name, Name] = {}
    weights: Name | None = None
    missing_as_category: bool = True
    noise: Noise = Noise()

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        """As in `Source`: `noise` shows only where there is some."""
        return (field for field in super().__repr_args__() if field != ("noise", Noise()))


class SearchOptions(Frozen):
    n_best: Annotated[int, Field(ge=1, le=100)] | Literal["auto", "all"] = "auto"
    max_size: Annotated[int, Field(ge=1)] | None = None
    time_limit: Annotated[float, Field(gt=0, le=600)] = 60


class StepwiseOptions(Frozen):
    direction: Literal["forward", "backward", "both"] = "both"
    by: Literal["p"] | CriterionName = "p"
    enter: Level = 0.15
    stay: Level = 0.15
    start: Terms | None = None


class NewRows(Frozen):
    typed: Annotated[tuple[dict[Name, Name], ...], Field(max_length=MOST_TYPED_ROWS)] = ({},)
    source: Source | None = None
    level: Annotated[float, Field(gt=0, lt=1)] = 0.95


class Viewpoint(Frozen):
    """Where the user is looking. None leaves the choice to the product."""

    screen: Screen = "explore"
    diagnostic: Diagnostic = "residuals"
    cp_ceiling: bool = True
    step: Annotated[int, Field(ge=0)] | None = None
    row: int | None = None
    term: Name | None = None
    open_term: Name | None = None
    column: Name | None = None
    data_view: Literal["columns", "rows", "correlations"] = "columns"
    validate_view: ValidatePart = "cross"
    demo: Demo = Demo()
    presenting: bool = False
    enlarged: Name | None = None  # The id of an element in the view that a presenter enlarges, or "all".
    fragile_rows: Name | None = None  # Names the search whose rows the user asked to check, so that a change asks anew.
    awaited_walk: Name | None = None  # Names a walk whose end is to be selected, unless something changes first.


class Spec(Frozen):
    source: Source
    response: Name
    transform: Transform = "none"
    family: FamilyName = "gaussian"
    event: Name | None = None  # The value of a binomial response whose probability is modelled.
    exposure: Name | None = None
    scale_errors: bool = True
    roles: dict[Name, Role]  # Every term that is not out, in the order shown.
    added_terms: Terms = ()  # Transforms and interactions stay on offer while they are out.
    declined: Terms = ()  # Default candidates that the user left out, so that no change of defaults brings them back.
    signs: dict[Name, Literal[-1, 1]] = {}
    hierarchy: bool = True
    label: Name | None = None
    data: DataChoices = DataChoices()
    convention: Literal["r", "statsmodels", "sas"] = "r"
    criterion: CriterionName | None = None
    goal: Literal["describe", "explain", "predict", "mine"] | None = None
    search: SearchOptions = SearchOptions()
    stepwise: StepwiseOptions = StepwiseOptions()
    selected: Terms | None = None  # None follows the winner.
    pinned: Annotated[tuple[Terms, ...], Field(max_length=MOST_PINNED)] = ()
    new_rows: NewRows = NewRows()
    validation: ValidationOptions = ValidationOptions()
    beyond: BeyondOptions = BeyondOptions()
    lab: LabOptions = LabOptions()
    learn: Learning = Learning()
    view: Viewpoint = Viewpoint()

    def with_role(self, role: Role) -> list[str]:
        return [term for term, given in self.roles.items() if given == role]

    def looking(self, **changes: Any) -> Self:
        return self.but(view=self.view.but(**changes))
