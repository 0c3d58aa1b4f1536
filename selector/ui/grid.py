"""What the page's two AG Grid tables share. Their colours are set in `assets/`."""

GRID_OPTIONS = {
    "rowHeight": 24,
    "headerHeight": 28,
    "animateRows": False,
    "tooltipShowDelay": 500,
    "suppressMovableColumns": True,
    "suppressScrollOnNewData": True,
    "rowBuffer": 2,
}
