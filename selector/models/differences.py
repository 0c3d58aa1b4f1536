"""How one model's terms differ from another's."""

from collections.abc import Sequence
from typing import NamedTuple


class Differences(NamedTuple):
    added: list[str]
    dropped: list[str]

    @property
    def signed(self) -> list[str]:
        return [*(f"+ {term}" for term in self.added), *(f"− {term}" for term in self.dropped)]

    @property
    def from_first(self) -> str:
        """For a ranked table, as in `#1 − age + weight`."""
        return " + ".join([" − ".join(["#1", *self.dropped]), *self.added])


def differences(before: Sequence[str], after: Sequence[str]) -> Differences:
    had, has = set(before), set(after)
    return Differences([term for term in after if term not in had], [term for term in before if term not in has])
