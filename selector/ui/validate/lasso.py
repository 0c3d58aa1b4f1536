"""Lasso."""

from selector.ui.components import Screen

PART = Screen("lasso", "Lasso", [], lambda _: [])
