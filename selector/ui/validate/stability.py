"""Stability."""

from selector.ui.components import Screen

PART = Screen("stability", "Stability", [], lambda _: [])
