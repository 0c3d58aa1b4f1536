"""Edits of the lasso, stability, the luck test and averaging."""

__all__: list[str] = []
