"""Luck."""

from selector.ui.components import Screen

PART = Screen("luck", "Luck", [], lambda _: [])
