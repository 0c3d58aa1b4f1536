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
    return digits(value, 5) if decimals is None else fixed(value, decimals)
