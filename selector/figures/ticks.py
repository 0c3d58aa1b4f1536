"""Room for an axis's numbers, foreseen from its range, since plotly is slow to measure them."""

import math
from typing import Any

MOST_UP, FEWEST_ACROSS = 7, 3  # Counts of ticks.
PLOTLYS_FEWEST = 5  # It allows a wide axis more.
NARROWEST_PIXELS, TITLE_PIXELS, GAP_PIXELS = 190, 15, 5
DIGIT_EMS, POINT_EMS = 0.62, 0.28
PLAIN_POWERS, LETTERED_POWERS = range(-3, 4), range(-14, 15)


def with_room_for_ticks(layout: dict[str, Any]) -> dict[str, Any]:
    """Long numbers get a wider margin at the side and fewer ticks below, where they would slant onto the title."""
    fitted, left = dict(layout), layout["margin"]["l"]
    for name, axis in layout.items():
        if name[1:5] != "axis" or "tickfont" not in axis or axis.keys() & {"ticktext", "tickvals", "tickformat"}:
            continue
        if name.startswith("y"):
            fitted[name] = axis = {"nticks": MOST_UP} | axis
            title = TITLE_PIXELS * bool(axis["title"]["text"])
            left = max(left, title + GAP_PIXELS + _widest(axis, axis["nticks"]))
        elif (count := NARROWEST_PIXELS // (_widest(axis, PLOTLYS_FEWEST) + GAP_PIXELS)) < PLOTLYS_FEWEST:
            fitted[name] = {"nticks": max(count, FEWEST_ACROSS)} | axis
    return fitted | {"margin": layout["margin"] | {"l": left}}


def _widest(axis: dict[str, Any], count: int) -> int:
    """In pixels, as plotly writes them: −0.002, 1250, 12.5k, 3×10¹⁸."""
    low, high = sorted(axis["range"])
    if not 0 < high - low < math.inf:
        return 0
    largest = max(-low, high)
    power = math.floor(math.log10(largest) + 0.01)
    unit = 0 if power in PLAIN_POWERS else 3 * (power // 3)
    # Steps are 1, 2 or 5 times a power of ten, rounded up.
    decimals = max(0, unit - math.ceil(math.log10((high - low) / count / 5)))
    letters = max(1, power - unit + 1) + decimals + (low < 0) + (bool(unit) if power in LETTERED_POWERS else 4)
    return round(axis["tickfont"]["size"] * (DIGIT_EMS * letters + POINT_EMS * bool(decimals)))
