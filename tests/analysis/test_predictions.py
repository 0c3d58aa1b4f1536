import pandas as pd

from selector.analysis.predictions import as_csv


def test_a_downloaded_cell_never_starts_a_formula():
    rows = pd.DataFrame({"=1+1": ["=cmd()", "@x", "plain"], "n": [-1, 2, 3]})
    lines = as_csv(rows, pd.DataFrame({"predicted": [-0.5, 1, 2]})).splitlines()
    assert lines == ["'=1+1,n,predicted", "'=cmd(),-1,-0.5", "'@x,2,1.0", "plain,3,2.0"]
