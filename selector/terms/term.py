"""What a term is, how its name is read, and which terms it needs. A name is only ever looked up, never evaluated."""

import difflib
import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from selector.errors import InputError

MOST_PARTS = 4
HIGHEST_POWER = 12
MOST_COLONS = 32
LONGEST = 2000

_POWER = re.compile(r"(.+)\^\s*+\(?(-?(?:\d++(?:\.\d++)?|\.\d++))\)?", re.DOTALL)
_FUNCTION = re.compile(r"(log|ln|sqrt)\s*\((.+)\)", re.DOTALL | re.IGNORECASE)


class Part(NamedTuple):
    """One column, perhaps under `log` or `sqrt`, then raised to a power."""

    column: str
    function: str = ""
    power: float = 1

    @property
    def is_plain(self) -> bool:
        return not self.function and self.power == 1

    @property
    def name(self) -> str:
        inner = f"{self.function}({self.column})" if self.function else self.column
        return inner if self.power == 1 else f"{inner}^{self.power:g}"

    def with_lower_powers(self) -> list[Part]:
        whole = self.power > 1 and self.power == int(self.power)
        return [self._replace(power=power) for power in range(1, int(self.power) + 1)] if whole else [self]


@dataclass(frozen=True)
class Term:
    """What a user picks: a product of parts. `a:b` and `b:a` are equal."""

    name: str = field(compare=False)
    parts: tuple[Part, ...] = field(compare=False)
    key: frozenset[Part]

    @classmethod
    def of(cls, name: str, parts: Iterable[Part]) -> Term:
        parts = tuple(parts)
        return cls(name, parts, frozenset(parts))

    @property
    def columns(self) -> list[str]:
        return [part.column for part in self.parts]

    def margins(self) -> list[frozenset[Part]]:
        """Keys of the terms below this one: every product of its parts and their lower powers."""
        if len(self.parts) == 1 and self.parts[0].power == 1:
            return []
        choices = itertools.product(*([None, *part.with_lower_powers()] for part in self.parts))
        return [key for choice in choices if (key := frozenset(filter(None, choice))) and key != self.key]


def parse_term(name: object, columns: Collection[str]) -> Term:
    """Read `x`, `log(x)`, `sqrt(x)`, `x^2` or `a:b`. A string that is exactly a column's name means that column."""
    text = str(name)
    if text in columns:
        return Term.of(text, [Part(text)])
    pieces = text.split(":")
    if len(pieces) > MOST_COLONS:
        raise InputError(f"A term may join at most {MOST_PARTS} columns. Use a shorter interaction.")
    if len(text) > LONGEST:
        raise InputError(f"A term may have at most {LONGEST:,} characters. Use a shorter one.")
    # Column names may hold colons themselves, so the reading with the fewest parts wins.
    for count in range(1, MOST_PARTS + 1):
        if readings := list(_readings(pieces, count, columns)):
            break
    else:
        raise _unknown(text, columns)
    if len(readings) > 1:
        raise InputError(f"`{text}` can be read in two ways. Put spaces around the colon that joins the columns.")
    parts = readings[0]
    if len({(part.column, part.function) for part in parts}) < len(parts):
        raise InputError(f"`{text}` multiplies a column by itself. Write that as a power, such as `x^2`.")
    if any(part.power == 0 or abs(part.power) > HIGHEST_POWER for part in parts):
        raise InputError(f"The power in `{text}` must lie between -{HIGHEST_POWER} and {HIGHEST_POWER}, and not be 0.")
    return Term.of(text.strip(), parts)


def term_name(parts: Iterable[Part], columns: Collection[str]) -> str:
    """A name that reads back as these parts, even when a column happens to be called `a:b` or `log(x)`."""
    parts = tuple(parts)
    if len(parts) > 1:
        names = [term_name([part], columns) for part in parts]
        clashes = ":".join(names) in columns or any(":" in part.column for part in parts)
        return (" : " if clashes else ":").join(names)
    (part,) = parts
    unpowered = part._replace(power=1).name
    clashes = (part.name in columns and not part.is_plain) or (bool(part.function) and unpowered in columns)
    return part._replace(column=f"{part.column} ").name if clashes else part.name


def hierarchy_needs(terms: Collection[Term]) -> dict[str, frozenset[str]]:
    """For each term, the other candidates that must be in any model that holds it."""
    names = {term.key: term.name for term in terms}
    return {term.name: frozenset(names[key] for key in term.margins() if key in names) for term in terms}


def _readings(pieces: list[str], count: int, columns: Collection[str]) -> Iterator[list[Part]]:
    ends = [len(pieces)] if count == 1 else range(1, len(pieces))
    for end in ends:
        if part := _parse_part(":".join(pieces[:end]), columns):
            rests: Iterable[list[Part]] = [[]] if count == 1 else _readings(pieces[end:], count - 1, columns)
            yield from ([part, *rest] for rest in rests)


def _parse_part(text: str, columns: Collection[str]) -> Part | None:
    def plain(name: str) -> Part | None:
        return next((Part(spelling) for spelling in (name, name.strip()) if spelling in columns), None)

    def under_function(name: str) -> Part | None:
        call = _FUNCTION.fullmatch(name.strip())
        inner = plain(call[2]) if call else None
        return inner._replace(function=call[1].lower().replace("ln", "log")) if call and inner else None

    if part := plain(text) or under_function(text):
        return part
    if (power := _POWER.fullmatch(text.strip())) and (base := plain(power[1]) or under_function(power[1])):
        return base._replace(power=float(power[2]))
    return None


def _unknown(text: str, columns: Collection[str]) -> InputError:
    pieces = text.split(":")
    strangers = [piece.strip() for piece in pieces if not _parse_part(piece, columns)]
    if not strangers:
        return InputError(f"A term may join at most {MOST_PARTS} columns, and `{text}` joins {len(pieces)}.")
    lowered = {column.lower(): column for column in columns}
    inner = re.sub(r"^\w+\(|\)?(\^.*)?$", "", strangers[0][:200])
    close = difflib.get_close_matches(inner.lower(), lowered, n=1)
    if "*" in text:
        return InputError(f"`{text[:200]}` is not a term. Write an interaction as `a:b`, and a power as `x^2`.")
    hint = f"Did you mean `{lowered[close[0]]}`?" if close else "Check the spelling."
    return InputError(
        f"The table has no column `{strangers[0][:200]}`. {hint} "
        "A term is a column's name, `log(x)`, `sqrt(x)`, `x^2` or `a:b`."
    )
