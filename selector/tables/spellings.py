"""The ways in which people write a number, or the lack of one.

A cell's shape is its text with every digit turned into 9. A million cells have only a few shapes, so the rules here
run in plain Python, once for each shape.
"""

import re
from functools import lru_cache
from typing import NamedTuple

_SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
MISSING = frozenset(("", "NA", "<NA>", "N/A", "n/a", "NaN", ".", *_SPREADSHEET_ERRORS))
# Among numbers, any letter case is missing, and so is an error in any language. Among words, `Na` is sodium.
MISSING_AMONG_NUMBERS = r"(?i:n/?a|-?nan|#n/?[adv]|#[a-zà-ü¡¿/9]+[!?]|err:999)"

_CURRENCY = r"(?:US|[ACR])?\$|[€£¥₹₩₽₺₪₫฿]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|SEK|NOK|DKK|PLN|kr|zł|Kč"
# A fixed list, as any word would turn categories such as `1Story` and `2Story` into numbers.
UNIT = rf"{_CURRENCY}|%|‰|°[CF]?|[kmµ]g|[kcm]m|m[lLs]|lbs?|oz|ft|min|mph|km/h|kWh?|m²|\b(?:[gmslLh]|in|mi)"
_SPACES = " \u00a0\u202f"
_GROUPS = "'\u2019" + _SPACES
_GAP = f"[{_SPACES}]*"
# Both Python and Arrow run this pattern.
NUMERAL = (
    rf"(?P<lead>[-+−–(]?){_GAP}(?P<currency>{_CURRENCY})?{_GAP}(?P<inner>[-+−–(]?)"
    rf"(?P<digits>[.,]9+|9(?:[9.,{_GROUPS}]*9)?\.?)(?P<exponent>[eE][-+]?9+)?"
    rf"(?P<close>[-)]?){_GAP}(?P<unit>{UNIT})?(?P<trail>[-)]?)"
)
_NUMERAL = re.compile(NUMERAL)
_DIGITS = {
    ".": re.compile(rf"(?:9*|9{{1,3}}(?P<group>[,{_GROUPS}])(?:99,)*999(?:(?P=group)999)*)(?:\.9*)?"),
    ",": re.compile(rf"(?:9*|9{{1,3}}(?P<group>[.{_GROUPS}])999(?:(?P=group)999)*)(?:,9+)?"),
}
_TO_SHAPE = str.maketrans("012345678", "999999999")


class Spelling(NamedTuple):
    """How to get the number out of the cells of one shape."""

    mark: str  # the decimal mark that the shape implies, if any
    doubtful: bool  # the mark could as well separate thousands, as in 1,234
    group: str  # the thousands separator
    negative: bool
    unit: str
    affixes: str  # characters to trim from both ends


@lru_cache(maxsize=4096)
def spelling_of(shape: str) -> Spelling | None:
    """None if cells of this shape are not numbers."""
    if not (parts := _NUMERAL.fullmatch(shape)):
        return None
    signs = "".join(parts.group("lead", "inner", "close", "trail"))
    digits = parts["digits"]
    readings = {mark: match["group"] or "" for mark, rule in _DIGITS.items() if (match := rule.fullmatch(digits))}
    if not readings or (len(signs) > 1 and signs != "()") or signs in ("(", ")"):
        return None
    written = [mark for mark in readings if mark in digits]
    doubtful = len(readings) == 2 and bool(written) and not parts["exponent"]
    if doubtful and parts["currency"] in ("$", "US$", "£", "¥", "₹"):
        mark, doubtful = ".", False
    elif len(readings) == 1:
        (mark,) = readings
    else:
        mark = "".join(written)
    affixes = shape[: parts.start("digits")] + shape[max(parts.end("digits"), parts.end("exponent")) :]
    return Spelling(
        mark=mark,
        doubtful=doubtful,
        group=readings[mark or "."],
        negative=signs not in ("", "+"),
        unit=parts["currency"] or parts["unit"] or "",
        affixes="" if affixes == parts["lead"] and affixes in "+-" else affixes,
    )


def is_number(cell: str) -> bool:
    return len(cell) < 400 and spelling_of(cell.translate(_TO_SHAPE)) is not None


def is_word(cell: str) -> bool:
    """Whether a cell is neither a number nor missing."""
    return not (cell in MISSING or is_number(cell) or re.fullmatch(MISSING_AMONG_NUMBERS, cell.translate(_TO_SHAPE)))
