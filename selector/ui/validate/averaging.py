"""Averaging."""

from selector.ui.components import Screen

PART = Screen("averaging", "Averaging", [], lambda _: [])
