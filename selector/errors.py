"""The one error that users can cause, and helpers that word it."""

from collections.abc import Iterable


class InputError(ValueError):
    """Something is wrong with the input. The message names the cause and the way out, and can be shown as it is."""


def listing(items: Iterable[object], most: int = 5) -> str:
    """Join items as a sentence would: "a, b and c", or "a, b and 7 more"."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted(names: Iterable[object], most: int = 5) -> str:
    """A listing of names or cell values, each in backticks."""
    return listing((f"`{name}`" for name in names), most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
