"""What to assume when the user has not said: the candidates, the response and the column that names the rows."""

import itertools
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from selector.errors import counted, quoted
from selector.tables.cells import stray_text
from selector.tables.limits import Limits
from selector.terms.columns import Columns, Factor, Values, is_missing
from selector.terms.response import outcomes

ROWS_TO_KEEP = 0.9
MOST_LEVELS = 100
MANY_VALUES = 40
FEWEST_SUBJECTS, FEWEST_UNNAMED_SUBJECTS = 10, 20
IDENTIFIER = "an identifier"
SPLIT = "marks a split of the rows"
COPY = "a transform of the response"
EVENTS = {"1", "yes", "y", "true"}
GLANCE = 64  # Most columns show within this many rows that they are ordinary.

_ID_NAME = re.compile(
    r"(?i:(^|[^a-z])(p?id|uu?id|key|index|rows?|row.?names?|obs|nr|no|order|case|subject|serial))$|[a-z]I[Dd]$"
    r"|^(Unnamed|(?i:id)[_. ])"
)
_REPEATED_ID_NAME = re.compile(r"(?i:(^|[^a-z])id)$|[a-z]I[Dd]$")
_SUBJECT_NAME = re.compile(r"(subj(ect)?|participant|patient|person|respondent|individual|cluster).?(id|no|nr)?", re.I)
TIME_NAME = re.compile(r"t|(.*[^a-z])?(year|yr|quarter|month|week|day|date|hour|time|timestamp|period|trend)s?", re.I)
_SPLIT_NAME = re.compile(r"(is.?)?(train(ing)?|test|holdout|validation|split|partition|(cv.?)?fold(.?id)?)", re.I)
_SPLIT_LEVEL = re.compile(r"train(ing)?|test(ing)?|hold.?out|val(id(ate|ation)?)?", re.I)
_WEIGHT_NAME = re.compile(r"\(weights\)|_weight_|(sampl(e|ing)|case|survey|design).?(weights?|wts?)", re.I)
_RESPONSE_NAME = re.compile(r"y|response|target|outcome|survived|churn", re.I)


def default_candidates(
    columns: Columns, response: str, decided: Collection[str], missing_as_category: bool
) -> tuple[list[str], dict[str, str]]:
    """The usable columns, and the reason for leaving out each other one. Columns in `decided` are passed over."""
    y = columns[response]
    assert isinstance(y, np.ndarray)
    present = ~np.isnan(y)
    omitted, gaps = {}, {}
    names = [name for name in columns.data.columns.tolist() if name != response and name not in decided]
    for name in names:
        values = columns[name]
        if reason := unusable_because(columns, name):
            omitted[name] = reason
        elif isinstance(values, np.ndarray) and _is_monotone_copy(values, y):
            omitted[name] = COPY
        elif (isinstance(values, np.ndarray) or not missing_as_category) and (gap := is_missing(values)).any():
            gaps[name] = gap[present]

    gaps_per_row = sum(gaps.values(), np.zeros(present.sum(), np.int32))
    for name in sorted(gaps, key=lambda name: (-gaps[name].sum(), name)):
        if np.count_nonzero(gaps_per_row == 0) >= ROWS_TO_KEEP * len(gaps_per_row):
            break
        gaps_per_row -= gaps[name]
        omitted[name] = f"missing in {counted(int(gaps[name].sum()), 'row')}"
    return [name for name in names if name not in omitted], omitted


def past_the_limits(columns: Columns, names: list[str], limits: Limits) -> dict[str, str]:
    """The columns for which a design has no room once the earlier ones are in, each with that reason."""
    room = min(limits.design_columns, limits.design_cells // len(columns.data))
    widths = [len(values.levels) if isinstance(values := columns[name], Factor) else 1 for name in names]
    beyond = (name for name, end in zip(names, np.cumsum(widths), strict=True) if end > room)
    return dict.fromkeys(beyond, f"past the limit of {room:,} design columns")


def unusable_because(columns: Columns, name: str) -> str | None:
    """Why a column is no predictor of anything, if it is not."""
    values = columns[name]
    if isinstance(values, Factor):
        return _unusable_factor(name, values, columns.data[name])
    if not values[:GLANCE].min() < values[:GLANCE].max():
        if np.isnan(values).all():
            return "empty"
        if np.nanmin(values) == np.nanmax(values):
            return "constant"
    if np.isinf(values).any():
        return "has infinite values"
    if _is_identifier(name, values, first=name == columns.data.columns[0] and columns.data.shape[1] > 2):
        return IDENTIFIER
    if _SPLIT_NAME.fullmatch(name) and _is_split_code(name, values):
        return SPLIT
    return "looks like weights" if _WEIGHT_NAME.fullmatch(name) else None


def guess_response(data: pd.DataFrame) -> str | None:
    """A column named like a response; a last column of yes and no; or else the last numeric one that is no code."""
    columns = Columns(data)
    usable = [name for name in reversed(data.columns) if not unusable_because(columns, name)]
    numeric = [name for name in usable if data[name].dtype.kind in "fiu"]

    def event_of(name: str) -> str:
        return events[0] if len(events := outcomes(columns[name])) == 2 else ""

    def is_measured(name: str) -> bool:
        """With many values. Times that all recur about as often are a schedule, on which something else was."""
        counts = data[name].head(1000).value_counts()
        is_schedule = TIME_NAME.fullmatch(name) and counts.median() >= max(5, 0.8 * counts.max())
        return len(counts) > min(10, len(data) // 3) and not is_schedule

    # A run of such columns at the end is more likely a set of dummies.
    ends_in_outcome = len(usable) > 1 and event_of(usable[0]).lower() in EVENTS and not event_of(usable[1])
    guesses = itertools.chain(
        (name for name in usable if _RESPONSE_NAME.fullmatch(name) and (name in numeric or outcomes(columns[name]))),
        usable[:1] if ends_in_outcome else [],
        filter(is_measured, numeric),
        numeric,
        filter(event_of, usable),
        (name for name in usable if outcomes(columns[name])),
    )
    return next(guesses, None)


def guess_label(data: pd.DataFrame) -> str | None:
    """The first text column that tells the rows apart, or else an identifier."""
    head = data.head(5000)
    columns = Columns(head)
    for name, dtype in head.dtypes.items():
        if dtype.kind in "OM" and head[name].nunique() >= 0.9 * len(head) and stray_text(head[name]).empty:
            return str(name)
    return next((name for name in head.columns if unusable_because(columns, name) == IDENTIFIER), None)


def guess_groups(data: pd.DataFrame, response: str) -> str | None:
    """The first column that is no predictor because it names subjects, each with rows of its own."""
    columns = Columns(data)
    for name, dtype in data.dtypes.items():
        if name == response or not (
            _fewest_subjects(name) or (dtype.kind in "fiu" and _counts_subjects(name, columns[name]))
        ):
            continue
        repeats = FEWEST_SUBJECTS <= data[name].nunique() <= len(data) / 1.5 and not data[name].hasnans
        if repeats and unusable_because(columns, name):
            return name
    return None


def _unusable_factor(name: str, factor: Factor, column: pd.Series) -> str | None:
    levels, filled = len(factor.levels), int(np.count_nonzero(factor.codes >= 0))
    if levels + (filled < len(column)) < 2:
        return "constant" if levels else "empty"
    if len(strays := stray_text(column)):
        return f"numbers mixed with text ({quoted(strays.unique(), 3)})"
    if levels > 1 and all(_SPLIT_LEVEL.fullmatch(level) for level in factor.levels):
        return SPLIT
    if levels <= 3 and _SPLIT_NAME.fullmatch(name) and {level.lower() for level in factor.levels} <= {"true", "false"}:
        return SPLIT
    if levels == filled > 2:
        return IDENTIFIER
    if levels > MOST_LEVELS or levels > max(5, filled / 2):
        return f"free text, with {levels:,} different values"
    return None


def _is_identifier(name: str, values: np.ndarray, first: bool) -> bool:
    if first and values[0] in (0, 1) and np.array_equal(values, values[0] + np.arange(len(values))):
        return True
    if not ((fewest := _fewest_subjects(name)) or _ID_NAME.search(name)):
        return _counts_subjects(name, values)
    return not np.any(values % 1 > 0) and len(pd.unique(values)) >= min(fewest or len(values), len(values))


def _fewest_subjects(name: str) -> int | None:
    """How many values make a column of this name a list of subjects, which may repeat; None for any other name."""
    return 1 if _REPEATED_ID_NAME.search(name) else FEWEST_SUBJECTS if _SUBJECT_NAME.fullmatch(name) else None


def _counts_subjects(name: str, values: Values) -> bool:
    """Whether the rows come in runs of about one length, numbered 1, 2, 3 and so on, that are no periods."""
    assert isinstance(values, np.ndarray)
    if not (values[0] == 1 and FEWEST_UNNAMED_SUBJECTS <= values[-1] <= len(values) / 2) or TIME_NAME.fullmatch(name):
        return False
    if not np.isin(np.diff(values), (0, 1)).all():
        return False
    runs = np.bincount(values.astype(int))[1:]
    return bool(runs.max() <= 2 * np.median(runs))


def _is_split_code(name: str, values: np.ndarray) -> bool:
    return bool(np.isin(values, np.arange(21 if "fold" in name.lower() else 3)).all())


def _is_monotone_copy(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether x orders the rows just as y does. Rounding may tie some, but a few groups are no copy."""
    steps = np.diff(x[:GLANCE]) * np.diff(y[:GLANCE])
    if (steps > 0).any() and (steps < 0).any():
        return False
    both = ~(np.isnan(x) | np.isnan(y))
    x, y = x[both], y[both]
    fewer, more = sorted([len(np.unique(x)), len(np.unique(y))])
    if fewer < 2 or len(x) < 8:
        return False
    if fewer < max(8, more / 2):
        return abs(np.corrcoef(x, y)[0, 1]) > 1 - 1e-12
    same_order = any(np.all(np.diff((sign * x)[np.lexsort((sign * x, y))]) >= 0) for sign in (1, -1))
    # A few values often share their order honestly, as two trends do. Then it takes a formula to prove a copy.
    return same_order and (fewer >= MANY_VALUES or _follow_a_formula(x, y))


def _follow_a_formula(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether x is, to within rounding, a linear function, power, log or exponential of y."""
    xs, ys = ([v, np.log(v)] if v.min() > 0 else [v] for v in (x, y))
    return bool(np.abs(np.corrcoef(xs, ys)[: len(xs), len(xs) :]).max() > 1 - 1e-5)
