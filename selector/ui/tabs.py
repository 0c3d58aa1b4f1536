"""A strip of tabs, for the screens and for the parts of one."""

from collections.abc import Mapping

from selector.ui.components import Action, Tree, button, el


def tab_strip(titles: Mapping[str, str], shown: str, action: Action, id: str, label: str) -> Tree:
    """A tab's name ends both its action and its id."""
    tabs = (
        button(title, [*action, name], id=f"{id}-{name}", aria_current="page" if name == shown else None)
        for name, title in titles.items()
    )
    return el("nav", *tabs, aria_label=label)
