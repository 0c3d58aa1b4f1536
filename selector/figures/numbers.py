"""The digits that matter. Hover text has the rest."""

import math

from selector.models.criteria import Criterion

BLANK = "–"


def digits(value: float, significant: int = 4) -> str:
    if not math.isfinite(value):
        return BLANK
    size = math.floor(math.log10(abs(value))) if value else 0
    plain = f"{value:,.{max(significant - 1 - size, 0)}f}" if -5 < size < 10 else f"{value:.{significant - 2}e}"
    return plain.replace("-", "−")


def brief(value: float, significant: int = 4) -> str:
    """For narrow columns: millions and beyond take a letter, and tiny numbers an exponent."""
    for power, letter in ((12, "T"), (9, "B"), (6, "M")):
        if 1 <= abs(value) / 10**power < 1000:
            return digits(value / 10**power, significant) + letter
    if 0 < abs(value) < 1e-3:
        return f"{value:.{significant - 2}e}".replace("e-0", "e-").replace("-", "−")
    return digits(value, significant)


def ratio_text(ratio: float) -> str:
    """Per dollar or per gram, all that a ratio says lies in how far it is from 1."""
    gap = abs(ratio - 1)
    return fixed(ratio, min(1 - math.floor(math.log10(gap)), 7)) if 0 < gap < 0.01 else brief(ratio, 3 + (ratio > 1))


def fixed(value: float, decimals: int) -> str:
    if abs(value) >= 1e10:
        return digits(value)
    return f"{value:z,.{decimals}f}".replace("-", "−") if math.isfinite(value) else BLANK


def p_text(p: float) -> str:
    return "<0.001" if p < 1e-3 else fixed(p, 4)


def decimals_of(criterion: Criterion) -> int | None:
    """None for a criterion in the response's units, whose size cannot be known."""
    return 4 if criterion.larger_is_better else 2 if criterion.is_information or criterion.needs_s2 else None


def score(criterion: Criterion, value: float) -> str:
    decimals = decimals_of(criterion)
    return brief(value, 5) if decimals is None else fixed(value, decimals)
