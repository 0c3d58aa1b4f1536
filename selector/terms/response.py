"""What kind of response a column is, and its values as the numbers that its family needs."""

import re

import numpy as np
import pandas as pd

from selector.errors import InputError, quoted
from selector.terms.columns import Factor, Values, as_factor, level_name, rows_named

MOST_EVENTS = 50  # More values than this are names or free text, and not outcomes.
GLANCE = 64

_NO_EVENT = re.compile(
    r"(no|n|not|non|none|false|neg(ative)?|absent|control|healthy|normal|benign)\b|non.?[a-z]{4}", re.I
)


def outcomes(values: Values, name: str = "") -> tuple[str, ...]:
    """The values that could be a yes/no response's event, the usual one first; none if there are no such values."""
    if isinstance(values, Factor):
        counts = np.bincount(values.codes + 1, minlength=len(values.levels) + 1)[1:]
        if not 2 <= len(seen := np.flatnonzero(counts)) <= MOST_EVENTS or counts.max() == 1:
            return ()
        if len(seen) > 2:
            return tuple(values.levels[code] for code in seen[np.argsort(-counts[seen], kind="stable")])
        levels = [values.levels[code] for code in seen[::-1]]
        return tuple(sorted(levels, key=lambda level: (level.lower() != name.lower(), bool(_NO_EVENT.match(level)))))
    if len({value for value in values[:GLANCE].tolist() if value == value}) > 2:
        return ()
    low, high = float(np.fmin.reduce(values, initial=np.inf)), float(np.fmax.reduce(values, initial=-np.inf))
    return (level_name(high), level_name(low)) if low < high and not ((values > low) & (values < high)).any() else ()


def are_counts(values: Values) -> bool:
    return isinstance(values, np.ndarray) and not _not_counts(values[:GLANCE]).any() and not _not_counts(values).any()


def event_indicator(name: str, values: Values, event: object) -> tuple[str, np.ndarray]:
    """The event's name, and 1 in the rows that have it. Every other value is 0, and missing stays missing."""
    if event is None and isinstance(values, np.ndarray) and (offered := outcomes(values)):
        return offered[0], np.where(np.isnan(values), np.nan, values == float(offered[0]))
    factor = values if isinstance(values, Factor) else as_factor(pd.Series(values))
    if event is None:
        if len(offered := outcomes(values, name)) != 2:
            raise _no_single_event(name, factor)
        event = offered[0]
    spellings = {level.casefold(): level for level in factor.levels} | {level: level for level in factor.levels}
    level = spellings.get(level_name(event)) or spellings.get(level_name(event).casefold())
    if level is None:
        raise InputError(f"`{name}` has no value `{event}`. Choose the event from {quoted(factor.levels)}.")
    return level, np.where(factor.codes < 0, np.nan, factor.codes == factor.levels.index(level))


def require_counts(name: str, values: np.ndarray, index: pd.Index) -> None:
    if (bad := _not_counts(values)).any():
        shown = quoted((f"{value:g}" for value in np.unique(values[bad])), 3)
        raise InputError(
            f"Poisson regression needs counts, and `{name}` has {shown} in {rows_named(index[bad])}. "
            "For a rate, use the count as the response and its denominator as the exposure."
        )


def usable_exposure(name: str, values: Values, counts: np.ndarray, index: pd.Index) -> np.ndarray:
    """A row with no exposure and no events tells nothing, so it counts as missing."""
    if isinstance(values, Factor):
        raise InputError(f"`{name}` holds text, so it cannot be the exposure. Choose a numeric column.")
    if (bad := (values < 0) | np.isinf(values) | ((values == 0) & (counts > 0))).any():
        raise InputError(
            f"The exposure must be positive wherever something was counted, and `{name}` is not in "
            f"{rows_named(index[bad])}. Leave those rows out, or choose another exposure."
        )
    return np.where(values > 0, values, np.nan)


def _not_counts(values: np.ndarray) -> np.ndarray:
    return (values < 0) | (values > 2**53) | (values > np.floor(values))


def _no_single_event(name: str, factor: Factor) -> InputError:
    if len(factor.levels) < 2:
        return InputError(f"`{name}` is {'constant' if factor.levels else 'empty'}. Choose another response.")
    held = f"`{name}` has {len(factor.levels):,} different values ({quoted(factor.levels, 3)})"
    if not outcomes(factor):
        return InputError(
            f"{held}, so it cannot be a yes/no response. Choose a numeric column, or one with few values."
        )
    return InputError(f"{held}. Model one against the rest, as with `event={outcomes(factor)[0]!r}`.")
