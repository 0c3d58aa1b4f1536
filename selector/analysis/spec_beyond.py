"""The spec's choices for the lasso, stability, the luck test and averaging. The rules in `spec.py` hold here too."""

from selector.analysis.frozen import Frozen


class BeyondOptions(Frozen):
    pass
